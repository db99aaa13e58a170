import gzip
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.importing.reading import files
from annotator.importing.reading.rows import LeftOut, Rejected, Row, Skip
from tests.importing.made import as_bytes, jsonl, post, read, rows
from tests.importing.test_reading_tables import CLEAN, workbook

ONE = jsonl(post(1, "Rain in Galle", "Galle"))
BOOK = workbook([["text"], ["Hail"]])


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def test_packed_files_are_read_and_named():
    assert len(rows("a.csv.gz", gzip.compress(CLEAN.encode()))) == 2
    members = {"a.jsonl.gz": gzip.compress(ONE.encode()), "b.xlsx": BOOK, "__MACOSX/._a.csv": "\0", "README.txt": "Hi"}
    found = rows("x.zip", zipped(members))
    assert [(row.file, row.text) for row in found] == [
        ("x.zip/a.jsonl.gz", "Rain in Galle"),
        ("x.zip/b.xlsx, sheet “Sheet1”", "Hail"),
    ]


def test_only_the_posts_of_an_x_archive_are_read():
    script = 'window.YTD.{0}.part0 = [{{"tweet": {{"id": "1", "full_text": "{0}"}}}}]'
    archive = zipped({f"data/{name}.js": script.format(name) for name in ("tweets", "messages", "like")})
    assert [row.text for row in rows("twitter.zip", archive)] == ["tweets"]


@pytest.mark.parametrize(
    ("name", "event"),
    [("in/kerala_2018/train.jsonl", "kerala_2018"), ("in/Beirut.jsonl.gz", "Beirut"), ("dev.jsonl", "Posts")],
)
def test_posts_that_name_no_event_take_their_files_name(name, event):
    assert rows(name, ONE)[0].event == event


def test_limits_are_refused_by_name(monkeypatch):
    monkeypatch.setattr(files, "MIN_UNPACKED", files.MB)
    spaces = b" " * 3 * files.MB
    for name, packed in (("a.json.gz", gzip.compress(spaces)), ("a.zip", zipped({"a.json": spaces}))):
        assert "unpacks to more than" in read(name, packed)[0].reason
    for name, start in (("a.txt", ""), ("a.json", '{"text": "')):
        assert "longer than 16 MB" in read(name, start + "x" * 17 * files.MB)[0].reason
    assert "50,000 characters" in read("a.txt", "x" * 50_001)[0].reason
    monkeypatch.setattr(files, "MAX_FILE", 10)
    assert "larger than" in read("a.jsonl", ONE)[0].reason


def test_a_file_that_is_cut_short_gives_what_it_can_and_says_so():
    packed = gzip.compress(jsonl(*(post(n, f"Rain {n**7}") for n in range(4000))).encode())
    *whole, last = read("a.jsonl.gz", packed[:-100])
    assert {type(row) for row in whole} == {Row}
    assert (last.line, "cut short" in last.reason) == (len(whole) + 1, True)


SAMPLES = [
    ("a.csv", CLEAN), ("a.csv", CLEAN.encode("utf-16")), ("a.jsonl", ONE), ("a.conll", "in O\nGalle B-ctc\n"),
    ("a.xlsx", BOOK), ("a.zip", zipped({"a.jsonl": ONE})), ("a.gz", gzip.compress(ONE.encode())),
]  # fmt: skip


@settings(max_examples=250)
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False), st.binary(max_size=4))
def test_no_damage_to_a_file_makes_the_reader_fail(sample, random, noise):
    name, content = sample[0], as_bytes(sample[1])
    at = random.randrange(len(content))
    found = read(name, content[:at] + noise + content[at + random.choice([len(noise), 1, 10**6]) :])
    assert found
    for item in found:
        assert isinstance(item, Row | Rejected | Skip | LeftOut)
        if isinstance(item, Row):
            assert b"\0" not in (item.external_id + item.text + item.event).encode()
