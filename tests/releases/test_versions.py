import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from annotator.releases.files import zipped
from annotator.releases.services import versions_holding
from annotator.workflow.mentions import all_mentions, set_mentions
from annotator.workflow.reopening import reopen_link, reopen_post
from modelserver.text.spans import Span
from tests.releases.made import KOCHI, QUITO, decided, linked_post, release
from tests.team import Team, span


def test_asking_again_gives_the_stored_files_and_says_so(team, tmp_path):
    decided(team, 10)
    first = release(team, tmp_path, "1.0", "--shares", "80/10/10")
    decided(team, 5)
    again = release(team, tmp_path, "1.0")
    assert again.files() == first.files()
    assert first.said.startswith("Released 1.0")
    assert again.said.startswith("1.0 was already released")
    with pytest.raises(CommandError, match=r"other options \(shares, annotations\)"):
        release(team, tmp_path, "1.0", "--shares", "64/16/20", "--annotations")


def test_a_folder_that_holds_something_else_is_never_written_to(team, tmp_path):
    decided(team, 5)
    first = release(team, tmp_path, "1.0")
    (first.path / "train.jsonl").write_text("my own edits")
    before = first.files()
    for version in ("1.0", "2.0"):
        with pytest.raises(CommandError, match="holds something else"):
            release(team, tmp_path, version, out=first.path)
    with pytest.raises(CommandError, match="Not a directory"):
        release(team, tmp_path, "2.0", out=first.path / "train.jsonl")
    assert first.files() == before
    assert team.project.releases.count() == 1


def test_an_interrupted_copy_is_finished_by_running_it_again(team, tmp_path):
    decided(team, 5)
    folder = release(team, tmp_path)
    whole = folder.files()
    (folder.path / "manifest.json").unlink()
    (folder.path / "train.jsonl").rename(folder.path / ".toponymist-part")
    assert release(team, tmp_path, out=folder.path).files() == whole


def test_a_file_changed_in_storage_is_not_handed_out_as_the_release(team, tmp_path):
    decided(team, 5)
    release(team, tmp_path)
    with default_storage.open(team.project.releases.get().path("full", "test.jsonl"), "wb") as stored:
        stored.write(b"{}\n")
    with pytest.raises(CommandError, match="changed in storage"):
        release(team, tmp_path, out=tmp_path / "again")
    assert not (tmp_path / "again" / "manifest.json").exists()


def test_the_same_data_gives_the_same_bytes_in_whatever_order_it_came(db, tmp_path, monkeypatch):
    made = []
    for order in (range(12), reversed(range(12))):
        team = Team()
        for n in order:
            place = dict(sorted([KOCHI, QUITO][n % 2].items(), reverse=bool(made)))
            linked_post(team, f"{n} hurt in town", "town", place, external_id=f"id{n}", copy_key=n, event=f"E{n % 3}")
        files = release(team, tmp_path).files()
        made.append((files, b"".join(zipped(team.project.releases.get(), "full"))))
        team.project.delete()
        monkeypatch.setattr("time.time", lambda: 2_000_000_000)
    assert made[0] == made[1]


def test_the_page_shows_what_changed_since_the_last_release(team, tmp_path):
    admin = team.person("admin", "meta")
    posts = [linked_post(team, "Rain in Fort Kochi", "Kochi", KOCHI) for _ in range(7)]
    release(team, tmp_path, "1", "--shares", "100/0/0")
    reopen_post(posts[0])
    for post in posts[1:3]:
        set_mentions(post, all_mentions(post), [Span(**span(post.text, "Fort Kochi"))], "correction")
    for post in posts[3:6]:
        reopen_link(post.mentions.get())
    decided(team, 4)
    release(team, tmp_path, "2", "--shares", "0/0/100")
    counts = {"added": 4, "removed": 1, "mentions_changed": 2, "links_changed": 3, "moved": 6}
    assert team.project.releases.first().changes == {"since": "1", **counts}
    assert '<td>Posts added</td><td class="number">4</td>' in admin.get("releases/2/").text


def test_deletion_is_told_which_releases_hold_a_post(team, tmp_path):
    assert release(team, tmp_path, "0").sizes() == [0, 0, 0]
    for version in ("1", "2"):
        team.post("Rain", decided=True, external_id=f"since {version}")
        release(team, tmp_path, version)

    def holding(*ids):
        return versions_holding(team.project, set(ids))

    assert (holding("since 1"), holding("since 2", "other"), holding("other"), holding()) == (["1", "2"], ["2"], [], [])
