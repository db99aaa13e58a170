import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotator.projects.models import Project

NEW = {
    "name": "Quake",
    "slug": "quake",
    "type_set": "crisis",
    "annotators": 3,
    "disputes": "review",
    "control_share": 0.1,
}


def command(*args):
    call_command(*args, "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


def test_the_commands_make_a_project_and_a_member_whose_token_works(db, client):
    command("create_project", "quake", "--types", "idrisi", "--annotators", "2", "--disputes", "drop", "--small-team")
    project = Project.objects.get()
    assert (len(project.types_by_code), project.annotators, project.disputes, project.small_team) == (
        13,
        2,
        "drop",
        True,
    )
    command("add_member", "quake", "nour", "--role", "annotator", "meta", "--country", "lb")
    token = command("add_member", "quake", "nour", "--role", "admin", "--country", "JO")["token"]
    [member] = client.get("/api/projects/quake/members/", headers={"Authorization": f"Token {token}"}).json()
    assert (member["roles"], member["countries"]) == (["annotator", "meta", "admin"], ["JO", "LB"])


def test_own_types_come_from_a_file(db, tmp_path):
    path = tmp_path / "types.json"
    path.write_text('[{"code": "camp", "name": "مخيم", "levels": ["poi"]}, {"code": "rd", "name": "Road", "key": "1"}]')
    command("create_project", "quake", "--types", str(path))
    assert [(t.code, t.key) for t in Project.objects.get().types.all()] == [("camp", "2"), ("rd", "1")]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("[", "not JSON"),
        ("{}", "Give a list"),
        ('[{"code": "a b", "name": "A"}]', "Type 1, code"),
        ('[{"code": "a", "name": "A", "levels": ["planet"]}]', "Type 1, levels"),
        ('[{"code": "a", "name": "A", "colour": "red;}"}]', "Type 1, colour"),
        ('[{"code": "a", "name": "A", "color": "#000000"}]', "color: a type has no such field"),
        ('[{"code": "a", "name": "B"}, {"code": "b", "name": "C"}]', "share"),
    ],
)
def test_a_bad_type_file_is_refused_with_the_reason(db, tmp_path, content, says):
    (tmp_path / "types.json").write_text(content)
    with pytest.raises(CommandError, match=says):
        command("create_project", "quake", "--types", str(tmp_path / "types.json"))
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("args", "says"),
    [
        (["create_project", "flood"], "slug: .* already exists"),
        (["create_project", "a/b"], "slug"),
        (["create_project", "new", "--annotators", "0"], "annotators"),
        (["create_project", "new", "--control-share", "nan"], "control_share"),
        (["add_member", "nowhere", "nour", "--role", "admin"], "no project 'nowhere'"),
        (["add_member", "flood", "nour", "--role", "admin", "--country", "XX"], "'xx' is not a country"),
        (["add_member", "flood", "two words", "--role", "admin"], "username"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_stored(team, args, says):
    with pytest.raises(CommandError, match=says):
        command(*args)
    assert (Project.objects.count(), team.project.members.count()) == (1, 0)


def test_an_admin_creates_a_project_with_their_own_types_and_an_annotator_cannot(team):
    assert team.person().client.post("/new/", NEW).status_code == 403
    admin = team.person("admin")
    admin.client.post(
        "/new/", {**NEW, "type_set": "own", "own_types": "Water point، مخيم", "guidelines": "Be *brief*."}
    )
    project = Project.objects.get(slug="quake")
    assert [(t.code, t.name) for t in project.types.all()] == [("WATER_POINT", "Water point"), ("T2", "مخيم")]
    assert "<em>brief</em>" in admin.client.get("/p/quake/guidelines/").text


def test_an_event_takes_countries_by_name_and_refuses_a_script_as_its_link(team):
    client, event = team.person("admin").client, {"name": "Storm", "countries": "Lebanon, jo", "bbox": "35, 33, 37, 35"}
    assert client.post("/p/flood/events/", {**event, "url": "javascript:alert(1)"}).status_code == 200
    assert client.post("/p/flood/events/", {**event, "bbox": "1, 2, nan, 4"}).status_code == 200
    assert client.post("/p/flood/events/", event).status_code == 302
    assert list(team.project.events.values_list("countries", "bbox")) == [(["JO", "LB"], [35, 33, 37, 35])]
    assert team.project.log.get().action.startswith("Saved the event “Storm”")


def test_the_last_admin_cannot_step_down(team):
    admin = team.person("admin")
    assert "needs an admin" in admin.client.post(f"/p/flood/members/{admin.member.pk}/", {"roles": ["meta"]}).text


def test_people_are_shown_what_changed_in_the_guidelines_once_and_as_text(team):
    admin, person = team.person("admin"), team.person()
    admin.client.post("/p/flood/guidelines/", {"text": "Keep this.\r\nOld rule."})
    person.get("guidelines/")
    admin.client.post("/p/flood/guidelines/", {"text": "Keep this.\r\n<script>New rule."})
    page = person.get("guidelines/")
    assert page.context["changes"] == [(False, "Old rule."), (True, "<script>New rule.")]
    assert "<script>New" not in page.text
    assert person.get("guidelines/").context["changes"] == []
    assert person.client.post("/p/flood/guidelines/", {"text": "Mine"}).status_code == 403


def test_a_type_is_renamed_but_keeps_its_code(team):
    kind = team.project.types.get(code="ctc")
    client, form = team.person("admin").client, {"code": "x", "name": "Town", "key": "4", "colour": "#112233"}
    assert "share" in client.post(f"/p/flood/types/{kind.pk}/", {**form, "name": "State"}).text
    client.post(f"/p/flood/types/{kind.pk}/", form)
    assert team.project.types.get(code="ctc").name == "Town"
