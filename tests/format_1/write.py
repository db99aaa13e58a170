"""Writes the stored data beside this file. It runs on the code of commit 217a0bc, not on today's:

    cd CHECKOUT_OF_217a0bc
    PYTHONPATH=. python THIS_FILE                          # sqlite.tar.gz, with a backup inside
    PYTHONPATH=. DATABASE_URL=EMPTY_DATABASE python THIS_FILE     # postgresql.tar.gz, with a dump inside

All posts and labels are made up. `expected.json`, in each archive, holds what that version answered.
"""

import contextlib
import io
import json
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

import django

WORK = Path(tempfile.mkdtemp())
HOME = WORK / "home"
os.environ |= {"DJANGO_SETTINGS_MODULE": "annotator.settings", "TOPONYMIST_HOME": str(HOME), "TOPONYMIST_TILES": "off"}
os.environ |= {"TOPONYMIST_MODEL_EN": str(WORK / "base"), "TOPONYMIST_MODEL_AR": "off", "TOPONYMIST_TUNE_AFTER": "20"}
os.environ |= {"TOPONYMIST_URL": "http://testserver", "HF_HUB_OFFLINE": "1"}
django.setup()

TEXT = "Harvey has flooded Houston and Katy, call 713-555-0142"
TO_GEOPARSE = ["water is rising in Zorvath , please share", "boats have reached Houston at last", "مطر في جدة"]


def command(*args):
    from django.core.management import call_command

    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        call_command(*map(str, args), stdout=printed)
    return printed.getvalue()


def import_gold(team):
    from annotator.gazetteer.search import search
    from tests.learning.made import sentences
    from tests.posts.made import jsonl, post

    rows = [post(f"v{n}", text, village) for n, (text, village) in enumerate(sentences(80))]
    for number, name in enumerate(["Houston", "Beaumont", "Paris", "Victoria"] * 4):
        link = {"toponym": search(team.project, name, event=team.project.events.get()).toponyms[0]}
        rows.append(post(f"t{number}", f"Day {number}: boats have reached {name}", (name, "ctc", link)))
    (WORK / "gold.jsonl").write_text(jsonl(*rows))
    command("import_posts", "flood", WORK / "gold.jsonl", "--event", "Harvey", "--labels", "gold")


def work_through(team, admin):
    """One post that is reviewed, corrected and linked, a pilot post, and a vote that is set aside."""
    from annotator.gazetteer.search import search
    from tests.team import run_jobs, span

    def press(path, **form):
        assert admin.client.post(f"/p/flood/{path}", form).status_code == 302
        run_jobs()

    people, meta = team.annotators(), team.person("meta", name="meta")
    harvey, houston, katy = span(TEXT, "Harvey"), span(TEXT, "Houston"), span(TEXT, "Katy", "lan")
    (HOME / "posts.txt").write_text(TEXT)
    command("import_posts", "flood", HOME / "posts.txt", "--event", "Harvey", "--country", "US")
    for person, code in zip(people, ["ctc", "sta", "con"], strict=True):
        person.label(harvey, houston | {"type": code}, katy)
    meta.answer("review", spans=[harvey, houston, katy])
    for person in people[:2]:
        person.answer("linking", correction={"spans": [], "reason": "A storm"})
    for person in people[:2]:
        person.link(search(team.project, "Houston").toponyms[0]["id"])
    pin = people[0].client.post("/api/projects/flood/pins/", {"name": "Katy", "lat": 29.8, "lon": -95.8}, format="json")
    people[0].link(pin.json()["id"]), people[1].link(None)
    meta.link(pin.json()["id"])
    press("types/merge/", source="lan", target="oth", sure="on")

    team.post("Nothing to report", event="Harvey", external_id="pilot")
    press("pilot/start/", posts=1)
    for person in people:
        person.label()
    team.post("Rain in Katy", event="Harvey", external_id="aside")
    bad = team.person(name="bad")
    for person, spans in ((bad, [span("Rain in Katy", "Rain")]), (people[0], [span("Rain in Katy", "Rain")])):
        person.label(*spans)
    people[1].label()
    press(f"people/{bad.member.pk}/", action="set_aside")


def run_study(team):
    from tests.crowd.helpers import Worker, new_study, work

    command("make_checks", "flood", "--from", "gold", "--count", 3, "--practice", 0)
    team.post("More rain", event="Harvey", external_id="open")
    team.post("مطر في جدة", event="Harvey", external_id="arabic", lang="ar")
    worker = Worker(new_study(team, questions=1, pass_mark=1)).start()
    work(worker, lambda item: [])
    worker.page()


def main():
    from django.db import connection
    from django.test.utils import setup_test_environment

    from annotator.jobs.services import start
    from annotator.projects.commands import prepare_database
    from tests.gazetteer.made_up import dump_line
    from tests.learning.made import tiny_transformer
    from tests.team import Team, run_jobs

    setup_test_environment()
    prepare_database()
    tiny_transformer(WORK / "base")
    team = Team()
    admin = team.person("admin", name="admin")
    work_through(team, admin)
    import_gold(team)
    (WORK / "US.txt").write_text(dump_line(1, "Heron Shelter"))
    command("load_gazetteer", "flood", WORK / "US.txt")
    run_study(team)
    run_jobs()
    command("train", "flood")
    command("release", "flood", "1.0", "--out", WORK / "release")
    start("suggest", team.project)

    (WORK / "texts.txt").write_text("\n".join(TO_GEOPARSE))
    lines = command("geoparse", "flood", WORK / "texts.txt", "--event", "Harvey").splitlines()
    expected = json.loads(command("add_member", "flood", "nour", "--role", "admin", "annotator", "--json"))
    expected["agreement"] = json.loads(command("agreement", "flood", "--json"))
    expected["geoparse"] = [json.loads(line) for line in lines]
    expected["versions"] = list(team.project.versions.filter(state="current").values_list("kind", "number"))
    with connection.cursor() as cursor:
        expected["rows"] = {}
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT count(*) FROM "{table}"')
            expected["rows"][table] = cursor.fetchone()[0]
    (WORK / "expected.json").write_text(json.dumps(expected, indent=1))
    command("backup", WORK / "backup.zip")
    connection.close()

    kept = ["expected.json", "texts.txt", "posts.txt", "release", "home/files"]
    (HOME / "posts.txt").rename(WORK / "posts.txt")
    if connection.vendor == "postgresql":
        dump = ["pg_dump", "--no-owner", "--inserts", "--file", WORK / "dump.sql", os.environ["DATABASE_URL"]]
        subprocess.run(dump, check=True)
        kept.append("dump.sql")
    else:
        kept += ["home/toponymist.sqlite3", "backup.zip"]
    with tarfile.open(Path(__file__).with_name(f"{connection.vendor}.tar.gz"), "w:gz") as archive:
        for name in kept:
            archive.add(WORK / name, name)


if __name__ == "__main__":
    main()
