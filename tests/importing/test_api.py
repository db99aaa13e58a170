import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.importing import running
from annotator.jobs.models import Job
from tests.importing.made import jsonl, post, waiting
from tests.team import Team, run_jobs

API = "/api/projects/flood/"


@pytest.fixture
def admin(team):
    return team.person("admin").client


def test_a_program_sends_posts_and_gets_the_report(team, admin):
    body = {"posts": [{"id": 1, "text": "Rain"}, {"id": 2}], "event": "Monsoon", "countries": ["IN"]}
    report = admin.post(f"{API}posts/", body, format="json").json()
    assert (report["added"], [note["line"] for note in report["rejected"]]) == (1, [2])
    assert team.project.posts.get().event.countries == ["IN"]


def test_a_program_uploads_files_follows_the_job_and_undoes_it(team, admin, settings):
    file = SimpleUploadedFile("a.jsonl", jsonl(post(1, "Rain in Galle", ("Galle", "LOC"))).encode())
    sent = admin.post(f"{API}imports/", {"files": [file], "labels": "gold", "types": '{"LOC": "oth"}'})
    url = f"{API}imports/{sent.json()['id']}/"
    assert (sent.status_code, sent.json()["job"]["no_worker"]) == (202, True)
    assert admin.post(f"{url}undo/", {}, format="json").status_code == 409
    run_jobs()
    report = admin.get(url).json()
    assert (report["job"]["state"], report["decisions"]) == ("done", 1)
    assert list((settings.MEDIA_ROOT / "uploads").iterdir()) == []
    assert admin.post(f"{url}undo/", {}, format="json").status_code == 202
    run_jobs()
    assert not team.project.posts.exists()


def test_a_program_deletes_posts(team, admin):
    team.post("Rain", external_id="1")
    assert admin.post(f"{API}posts/delete/", {"ids": ["1"]}, format="json").json() == {"deleted": 1, "releases": []}
    assert waiting(team.project) == []


@pytest.mark.parametrize(
    "fault", [{"posts": []}, {"labels": "all"}, {"countries": ["XX"]}, {"types": {"a": "b"}}, {"since": "today"}]
)
def test_a_wrong_option_is_a_400_that_names_it(admin, fault):
    response = admin.post(f"{API}posts/", {"posts": [{"text": "Rain"}]} | fault, format="json")
    assert (response.status_code, list(response.json())) == (400, list(fault))


def test_only_the_projects_admins_import_or_delete(team):
    pk = team.post("Rain").pk
    paths = [f"{API}{path}" for path in ("posts/", "posts/delete/", "imports/", "imports/1/undo/")]
    paths += [f"/p/flood/{path}" for path in ("imports/", "imports/1/", "imports/delete/", f"posts/{pk}/delete/")]
    for person, status in ((team.person("annotator", "meta", "expert"), 403), (Team("other").person("admin"), 404)):
        assert {person.client.post(path).status_code for path in paths} == {status}
        assert person.client.get(f"{API}imports/1/").status_code == status


KEYS = """id text created_at event annotator location_mentions label start end type toponym osm_json status data
annotations result value labels completed_by annotation_id uri record tweet id_str referenced_tweets features"""
LEAVES = st.sampled_from([None, True, 0, 2, -1, 10**30, 1.5, "", "ctc", "Rain", "[", "\0", "\ud83d", "unresolvable"])
FIELDS = st.sampled_from(KEYS.split())
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner), max_leaves=6)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(st.dictionaries(FIELDS, VALUES, max_size=3), min_size=3), st.sampled_from(["gold", "annotations"]))
def test_no_shape_of_post_is_a_server_error(admin, oddities, labels):
    sound = post(1, "Rain in Galle", "Galle")
    posts = [*oddities, *(sound | {"tweet_id": jsonl(odd).strip()[:200]} | odd for odd in oddities)]
    posts += [post("m" + jsonl(odd).strip()[:200], "Rain in Galle", ("Galle", "ctc", odd)) for odd in oddities]
    response = admin.post(f"{API}posts/", jsonl({"posts": posts, "labels": labels}), content_type="application/json")
    assert response.status_code in (200, 400)


@pytest.mark.parametrize(
    ("path", "name"), [("posts/", "posts"), ("posts/", "keywords"), ("posts/", "countries"), ("posts/delete/", "ids")]
)
def test_a_long_list_gets_a_short_400(admin, path, name):
    response = admin.post(f"{API}{path}", {"posts": [{}], name: [None] * 50_000}, format="json")
    assert (response.status_code, list(response.json()), len(response.content) < 200) == (400, [name], True)


def test_too_many_mapped_types_are_a_400(admin):
    body = {"posts": [{}], "types": {str(n): "ctc" for n in range(5000)}}
    assert admin.post(f"{API}posts/", body, format="json").status_code == 400


def test_cancelling_an_import_that_no_worker_has_taken_deletes_the_upload(
    team, admin, settings, django_capture_on_commit_callbacks
):
    sent = admin.post(f"{API}imports/", {"files": [SimpleUploadedFile("a.csv", b"text,user\nRain,sam")]})
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(f"{API}jobs/{sent.json()['job']['id']}/cancel/")
    assert (team.project.posts.count(), list((settings.MEDIA_ROOT / "uploads").iterdir())) == (0, [])


def test_cancelling_deletes_the_upload_and_the_stored_posts_get_suggestions(
    team, admin, settings, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setitem(running.CHUNK_ROWS, "suggest", 1)
    sent = admin.post(f"{API}imports/", {"files": [SimpleUploadedFile("a.csv", b"text,user\nRain,sam\nHail,al")]})
    prepare = running.prepare

    def cancel_after_one_post(*args):
        if team.project.posts.exists():
            admin.post(f"{API}jobs/{sent.json()['job']['id']}/cancel/")
        return prepare(*args)

    monkeypatch.setattr(running, "prepare", cancel_after_one_post)
    with django_capture_on_commit_callbacks(execute=True):
        run_jobs()
    assert (team.project.posts.count(), list((settings.MEDIA_ROOT / "uploads").iterdir())) == (1, [])
    assert dict(Job.objects.values_list("kind", "state")) == {"import": "cancelled", "suggest": "done"}
