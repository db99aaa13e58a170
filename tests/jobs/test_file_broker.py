from kombu import Connection


def test_half_written_messages_are_passed_over_and_no_other_file_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "0_empty.default.msg").touch()
    (tmp_path / "0_torn.default.msg").write_text('{"body": "W1')
    folders = {"data_folder_in": str(tmp_path), "data_folder_out": str(tmp_path), "polling_interval": 0.01}
    with Connection(transport="annotator.jobs.file_broker:Transport", transport_options=folders) as connection:
        queue = connection.SimpleQueue("default")
        queue.put("wake")
        (message := queue.get(timeout=30)).ack()
    assert message.payload == "wake"
    assert list(tmp_path.iterdir()) == []
