import contextlib
import errno
import io
import json
import random
import stat
import threading
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from annotator.jobs.queueing import start
from annotator.jobs.running import claim
from annotator.operations import backup, tables
from annotator.posts.models import Post
from annotator.projects.models import Project
from tests.team import Team, span

TEXT = '🌊 Flood in Kochi\r\n"100%s" \\ \u2028 انفجار في بيروت'


@pytest.fixture
def team(transactional_db):
    team = Team()
    team.post(TEXT)
    team.people = team.annotators()
    for person in team.people:
        person.label(span(TEXT, "Kochi"))
    default_storage.save("releases/1/a/train.jsonl", ContentFile(b"\x00released\xff"))
    return team


@pytest.fixture
def archive(team, tmp_path):
    return Path(command("backup", tmp_path)["path"])


def command(*args):
    call_command(*args, "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


def everything():
    rows = {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in apps.get_models()}
    return rows, {name: Path(default_storage.path(name)).read_bytes() for name in backup.stored_files()}


def change_things(team):
    default_storage.delete("releases/1/a/train.jsonl")
    default_storage.save("uploads/later", ContentFile(b"later"))
    return team.post("Added after the backup")


def rewritten(archive, change):
    """A copy of the archive, with sound checksums, in which `change(entries, manifest)` has had its way."""
    with zipfile.ZipFile(archive) as old:
        entries = {name: old.read(name) for name in old.namelist()}
    change(entries, manifest := json.loads(entries[backup.MANIFEST]))
    with zipfile.ZipFile(copy := archive.with_name("rewritten.zip"), "w") as new:
        for name, content in (entries | {backup.MANIFEST: json.dumps(manifest)}).items():
            new.writestr(name, content)
    return copy


def test_a_restore_brings_back_every_row_and_file_and_gives_out_no_id_twice(team, archive):
    before, later = everything(), change_things(team)
    assert command("restore", archive, "--replace")["posts"] == 1
    assert everything() == before
    assert team.post("Added after the restore").pk > later.pk
    assert team.people[0].next()["post"]["text"] == "Added after the restore"  # and they are still signed in


def test_a_restore_overwrites_nothing_unless_told_to_nor_under_a_running_job(team, archive):
    claim(start("release", team.project))
    before = everything()
    with pytest.raises(CommandError, match="--replace"):
        command("restore", archive)
    with pytest.raises(CommandError, match="is running"):
        command("restore", archive, "--replace")
    assert everything() == before


def test_a_damaged_archive_changes_nothing(team, archive):
    change_things(team)
    before, whole, draw = everything(), archive.read_bytes(), random.Random(1)
    damaged = [b"", whole[: len(whole) // 2], whole[:-1], whole.replace(b"train.jsonl", b"brain.jsonl")]
    with zipfile.ZipFile(archive) as opened:
        for entry in draw.sample([entry for entry in opened.infolist() if entry.file_size], 8):
            at = entry.header_offset + len(entry.FileHeader(zip64=True)) + entry.compress_size // 2
            damaged.append(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
    for content in damaged:
        archive.write_bytes(content)
        with pytest.raises(CommandError, match="damaged"):
            command("restore", archive, "--replace")
    assert everything() == before


def test_an_archive_that_is_refused_half_way_changes_nothing(team, archive, tmp_path):
    def twice(entries, manifest):
        entries["tables/posts_post.jsonl"] *= 2

    def outside(entries, manifest):
        entries["files/../../outside"] = b"x"
        manifest["files"].append("../../outside")

    def later(entries, manifest):
        manifest["migrations"].append(["posts", "9999_not_yet_written"])

    change_things(team)
    before = everything()
    for change, said in ((twice, "posts_post was refused"), (outside, "damaged"), (later, "later version")):
        with pytest.raises(CommandError, match=said):
            command("restore", rewritten(archive, change), "--replace")
    assert everything() == before
    assert not (tmp_path / "outside").exists()


def test_a_backup_is_private_and_takes_the_place_of_nothing(archive, settings):
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    with pytest.raises(CommandError, match="exists already"):
        command("backup", archive)
    with pytest.raises(CommandError, match="outside"):
        command("backup", settings.MEDIA_ROOT / "backup.zip")


def test_a_backup_that_fails_leaves_no_file(team, tmp_path, monkeypatch):
    def dump(table):
        assert not (tmp_path / "out" / "backup.zip").exists()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tables, "dump", dump)
    with pytest.raises(CommandError, match="No space"):
        command("backup", tmp_path / "out" / "backup.zip")
    assert list((tmp_path / "out").iterdir()) == []


def in_another_connection(action):
    def act():
        with contextlib.closing(connection):
            action()

    (thread := threading.Thread(target=act)).start()
    thread.join()


def test_a_backup_holds_one_moment_and_keeps_nobody_from_writing(team, tmp_path):
    manifest = backup.back_up(
        tmp_path / "b.zip", lambda done, total, step: in_another_connection(lambda: team.post(step))
    )
    assert (manifest["tables"]["posts_post"]["rows"], Post.objects.count()) == (1, 3)


def test_a_backup_starts_again_if_a_file_goes_that_its_rows_may_name(team, tmp_path):
    def delete():
        Project.objects.update(name="Its release is gone")
        default_storage.delete("releases/1/a/train.jsonl")

    assert backup.back_up(tmp_path / "b.zip", lambda done, total, step: in_another_connection(delete))["files"] == []
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        assert b"Its release is gone" in archive.read("tables/projects_project.jsonl")
