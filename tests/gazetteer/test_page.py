import pytest
from django.template.loader import render_to_string

from annotator.gazetteer.search import adopt
from tests.browser import serious_faults
from tests.gazetteer.made_up import extract, pin, post
from tests.team import Team, run_jobs


@pytest.mark.parametrize(
    "action", ["upload", "1/remove", "1/restore", "1/delete", "nominatim", "replace-pin", "restore-pin", "resend"]
)
def test_only_an_admin_may_change_anything(team, action):
    assert post(team.person("annotator", "meta", "expert"), action).status_code == 403


def test_only_an_admin_sees_the_page_and_the_pins(team):
    person = team.person("annotator", "meta", "expert")
    assert {person.get(page).status_code for page in ("gazetteers/", "gazetteers/pins.geojson")} == {403}


def test_an_admin_is_told_how_to_get_streets_until_a_source_has_them(team, admin):
    def hint(person):
        context = {"member": person.member, "project": team.project}
        return render_to_string("gazetteer/streets_hint.html", context).strip()

    assert "/p/flood/gazetteers/" in hint(admin)
    assert hint(team.person()) == ""
    post(admin, "nominatim", contact="team@example.org", accepted="on")
    assert hint(admin) == ""


def test_an_admin_loads_an_extract_and_sees_pins_as_plain_text(open_as, tmp_path):
    team = Team()
    admin, hostile = team.person("admin"), "<img src=x onerror=alert(1)>"
    adopt(team.project, [pin(admin, name).json() for name in (hostile, "مخيم البلشون 2")])
    extract(tmp_path / "coast.osm.pbf")
    page = open_as(admin, "gazetteers/")
    page.set_input_files("[type=file]", tmp_path / "coast.osm.pbf")
    page.get_by_role("button", name="Load").click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    page.get_by_text("3 streets, 1 point of interest").wait_for()
    assert page.get_by_text(hostile).is_visible()
    assert serious_faults(page) == []
