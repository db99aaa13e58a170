from collections import Counter

import pytest
from django.core.management import CommandError

from annotator.importing import running
from annotator.importing.running import import_rows
from annotator.jobs.models import Job
from annotator.jobs.running import run_now
from annotator.site.job_kinds import WORK
from annotator.workflow.new_tasks import new_task
from annotator.workflow.stages import Stage
from tests.importing.made import command, jsonl, post, waiting
from tests.team import Team

CSV = "id,text,user,date\n1,Flood in Kochi,sam,2018-08-16\n2,RT @al: سيول في شارع 60 #Kuwait,al,\n3,,kim,\n"


def plain(*texts, **fields):
    return [{"id": number, "text": text, **fields} for number, text in enumerate(texts, 1)]


def test_good_rows_are_stored_and_a_rejected_one_makes_the_status_1(team, load, tmp_path):
    result = load("a.csv", CSV, "--event", "Floods", "--country", "in", "KW")
    assert (result["added"], result["duplicates"], result["status"]) == (2, 0, 1)
    assert result["rejected"] == [{"file": str(tmp_path / "a.csv"), "line": 4, "reason": "The row has no text."}]
    posts = team.project.posts.order_by("external_id")
    assert [(p.lang, p.event.name, p.event.countries) for p in posts] == [
        (lang, "Floods", ["IN", "KW"]) for lang in ("en", "ar")
    ]
    assert posts[0].posted_at.isoformat() == "2018-08-16T00:00:00+00:00"
    assert team.person().next()["post"]["external_id"] in ("1", "2")


def test_an_imported_posts_task_is_like_any_other(team):
    import_rows(team.project, plain("Rain"))
    stored = team.project.tasks.get()
    made = new_task(team.project, Stage.LABEL, stored.post)
    names = [field.attname for field in stored._meta.fields if field.name not in ("id", "rank")]
    assert [getattr(stored, name) for name in names] == [getattr(made, name) for name in names]


@pytest.mark.parametrize("labels", ["suggest", "gold", "annotations", "ignore"])
def test_importing_again_adds_nothing(team, load, labels):
    content = jsonl(post(1, "Rain in Galle", "Galle"), post(1, "Rain in Galle", "Galle"), post(2, "Hail"))
    assert load("a.jsonl", content, "--labels", labels)["duplicates"] == 1
    tasks = team.project.tasks.count()
    again = load("a.jsonl", content, "--labels", labels)
    assert {name: value for name, value in again.items() if value and name not in ("id", "said")} == {"duplicates": 3}
    assert team.project.tasks.count() == tasks


def test_posts_without_ids_are_known_again_by_their_text(team, load):
    assert [load(name, "Rain\nHail\n")["added"] for name in ("a.txt", "b.txt")] == [2, 0]


def test_the_same_id_with_another_text_is_reported_and_changes_nothing(team):
    import_rows(team.project, plain("5 dead in Galle"))
    result = import_rows(team.project, plain("6 dead in Galle"))
    assert "another text" in result["rejected"][0]["reason"]
    assert team.project.posts.get().text == "5 dead in Galle"


def test_the_event_is_the_options_then_the_rows_then_the_files(team, load):
    content = jsonl({"id": 1, "text": "Rain", "event": "Monsoon"}, {"id": 2, "text": "Hail"})
    load("storm/train.jsonl", content)
    load("b.jsonl", jsonl({"id": 3, "text": "Wind", "event": "Monsoon"}), "--event", "Gale")
    load("unused.jsonl", content)
    assert dict(team.project.posts.values_list("text", "event__name")) == {
        "Rain": "Monsoon",
        "Hail": "storm",
        "Wind": "Gale",
    }
    assert team.project.events.count() == 3


def test_a_folder_is_imported_whole(team, tmp_path):
    for name in ("a", "b"):
        (tmp_path / "in" / name).mkdir(parents=True)
        (tmp_path / "in" / name / "dev.jsonl").write_text(jsonl({"text": f"Rain {name}"}))
    assert command("import_posts", "flood", tmp_path / "in")["added"] == 2


@pytest.mark.parametrize(
    "options", [("--country", "Atlantis"), ("--map", "LOC=nope"), ("--encoding", "x"), ("--since", "1/2/2024")]
)
def test_a_wrong_option_stores_nothing(team, load, options):
    with pytest.raises(CommandError):
        load("a.csv", CSV, *options)
    assert not team.project.imports.exists()


def test_only_one_of_a_texts_copies_is_put_before_people(team):
    copies = ["Flood in Kochi!", "RT @sam: flood in #Kochi https://t.co/a1", "FLOOD in Kochi 🌊 via @al"]
    others = ["Flood in Galle", "5.8 quake", "58 quake", "سيول في الأحمدي", "https://t.co/a1", "https://t.co/b2"]
    result = import_rows(team.project, plain(*copies, *others, "RT @al: سُيول في الاحمدي"))
    assert (result["added"], result["copies"]) == (10, 3)
    assert waiting(team.project) == ["1", "4", "5", "6", "7", "8", "9"]


def test_many_copies_over_several_imports_do_not_fill_the_queue_unless_asked(team):
    retweets = [{"id": n, "text": f"RT @user{n}: Is Tripoli safe? Call 07{n:07} https://t.co/x{n}"} for n in range(60)]
    import_rows(team.project, retweets[:30])
    import_rows(team.project, retweets[30:])
    assert waiting(team.project) == ["0"]
    import_rows(team.project, [retweets[0] | {"id": "libya"}], event="Another event")
    assert waiting(team.project) == ["0", "libya"]
    import_rows(team.project, retweets, copies="all")
    assert len(waiting(team.project)) == 61


def test_samples_follow_the_projects_shares_and_stay_with_a_text_for_good(db):
    project = Team(control_share=0.2).project
    import_rows(project, plain(*(f"Rain {n}" for n in range(2000))))
    before = dict(project.posts.values_list("copy_key", "sample"))
    assert Counter(before.values()) == pytest.approx({"control": 400, "dev": 200, "pool": 1400}, abs=45)
    project.control_share = 0.6
    import_rows(project, [{"id": f"rt{n}", "text": f"RT @al: Rain {n}"} for n in range(200)])
    assert set(project.posts.values_list("copy_key", "sample")) == set(before.items())


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ({"keywords": ["FLOOD", "الاحمدي"]}, ["1", "3"]),
        ({"languages": ["en"]}, ["1", "2"]),
        ({"since": "2020-08-04", "until": "2020-08-05"}, ["2", "3"]),
    ],
)
def test_filters_take_only_some_posts_and_count_the_rest(team, options, taken):
    rows = [
        {"id": 1, "text": "#KeralaFloods", "date": "2020-08-03T23:59"},
        {"id": 2, "text": "Hail", "date": "2020-08-04"},
        {"id": 3, "text": "سيول بالأحمدي", "date": "2020-08-05T23:59"},
        {"id": 4, "text": "Lluvia", "lang": "es"},
    ]
    result = import_rows(team.project, rows, **options)
    assert (waiting(team.project), sum(result["skipped"].values())) == (taken, 2)


def test_a_sample_is_the_same_each_time(team):
    rows = plain(*(f"Rain {n}" for n in range(100)))
    assert [import_rows(team.project, some, sample=10)["added"] for some in (rows, rows[::-1])] == [10, 0]


def test_a_sample_by_types_keeps_their_mix_and_every_small_place(team):
    kinds = ["con"] * 60 + ["sta"] * 30 + ["lan"] * 4
    rows = [post(f"{kind}{n}", f"Rain {n} in X", ("X", kind)) for n, kind in enumerate(kinds)]
    import_rows(team.project, rows, sample=19, sample_by="types", labels="ignore")
    assert Counter(name[:3] for name in waiting(team.project)) == {"con": 10, "sta": 5, "lan": 4}


def test_a_job_that_dies_and_runs_again_ends_with_the_same_posts_and_report(team, load, monkeypatch):
    monkeypatch.setitem(running.CHUNK_ROWS, "suggest", 3)
    content = jsonl(*(post(n, f"Rain {n} in Galle", "Galle", "Galle") if n % 4 else {"id": n} for n in range(10)))
    whole = load("a.jsonl", content, into=Team("other"))
    report = Job.report

    def die_once(job, *progress):
        if team.project.posts.count() > 4:
            monkeypatch.setattr(Job, "report", report)
            raise MemoryError
        report(job, *progress)

    monkeypatch.setattr(Job, "report", die_once)
    with pytest.raises(CommandError):
        load("a.jsonl", content)
    batch = team.project.imports.get()
    assert (batch.rows, team.project.posts.count(), batch.state) == (6, 4, "failed")
    for _ in range(2):
        run_now("import", WORK["import"], team.project, {"import": batch.pk})
    again = running.report(team.project.imports.get())
    assert again | {"id": whole["id"]} == {name: whole[name] for name in again}
    assert len(waiting(team.project)) == 7


def test_an_import_asks_for_suggestions(team):
    import_rows(team.project, plain("Rain"))
    assert list(team.project.jobs.values_list("kind", "state")) == [("suggest", "queued")]


def test_the_files_of_a_folder_that_are_not_read_are_named(team, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.txt", "b.docx", "README.txt"):
        (tmp_path / "in" / name).write_text("Rain")
    result = command("import_posts", "flood", tmp_path / "in")
    assert [note["file"].rpartition("/")[2] for note in result["left_out"]] == ["README.txt", "b.docx"]
    assert (result["added"], result["status"]) == (1, 0)


def test_each_project_counts_its_own_imports(team):
    import_rows(Team("other").project, plain("Rain"))
    assert [import_rows(team.project, plain(text))["id"] for text in ("Rain", "Hail")] == [1, 2]
    assert command("undo_import", "flood", 1)["deleted"] == 1
