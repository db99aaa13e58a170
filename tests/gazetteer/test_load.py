import io
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from annotator.gazetteer.search import has_streets, lookup
from tests.gazetteer.made_up import ask, dump_line, extract, found, post, upload
from tests.team import Team

DUMP = dump_line(90000001, 'Heron "Old" School', others="مدرسة البلشون") + dump_line(4699066, "Houston", "P.PPL")


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(f"{name}.txt", text)
    return content.getvalue()


def stored(project):
    return default_storage.listdir(f"gazetteers/{project.pk}")[1]


FROM_A_MAC = zipped(**{"US/US": DUMP, "US/README": "…", "__MACOSX/US/._US": "\0"})


@pytest.mark.parametrize(
    ("name", "content"),
    [("US.txt", DUMP.encode()), ("US.zip", zipped(readme="…", US=DUMP)), ("Archive.zip", FROM_A_MAC)],
    ids=["text", "zip", "mac"],
)
def test_a_geonames_dump_adds_its_places_to_this_project_alone(team, admin, name, content):
    assert upload(admin, name, content).result["places"] == 2
    school = ask(admin, q="بمدرسة البلشون")["results"][0]
    assert (school["id"], school["name"], school["level"]) == ("geonames:90000001", 'Heron "Old" School', "poi")
    assert school["kind"] == "school"
    assert school["address"].items() >= {"state_code": "US-TX", "county": "Aransas County", "city": "Rockport"}.items()
    assert found(admin, "Houston").count("geonames:4699066") == 1
    assert lookup(Team("other").project, school["id"]) is None


def test_an_extract_gives_streets_and_points_of_interest_with_addresses(team, admin, tmp_path):
    assert not has_streets(team.project)
    job = upload(admin, "coast.osm.pbf", extract(tmp_path / "made.osm.pbf"))
    assert job.result["levels"] == {"city": 2, "street": 3, "poi": 1}
    assert has_streets(team.project)
    shelter = ask(admin, q="مأوى البلشون")["results"][0]
    assert (shelter["id"], shelter["country_code"], shelter["kind"]) == ("osm:N12", "US", "shelter")
    assert shelter["address"].items() >= {"state": "Texas", "city": "Eggville", "street": "Heron Street"}.items()
    streets = [it for it in ask(admin, q="Heron St")["results"] if it["level"] == "street"]
    assert sorted(it["address"]["city"] for it in streets) == ["Eggville", "Nestville"]
    assert found(admin, "Heron Street, Nestville")[0] == "osm:W5"
    assert found(admin, "openstreetmap.org/way/3") == found(admin, "openstreetmap.org/way/4") != []
    assert found(admin, "TX-935")[0] == "osm:W6"
    town = lookup(team.project, "osm:N13")
    assert (town["id"], town["population"], town["lat"]) == ("osm:R1", 1200, 28.005)
    assert ask(admin, "reverse/", lat=28.015, lon=-97.09)["results"][0]["id"] == "osm:N12"


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("US.txt", (DUMP + "3\tShort\n").encode(), "Line 3 is not a GeoNames record: it has 2 columns"),
        ("US.txt", dump_line(3, "Far", lat="nan").encode(), "Line 1"),
        ("US.txt", DUMP.encode("utf-16"), "Line 1"),
        ("US.txt", b"\n", "holds no named place"),
        ("US.zip", zipped(a=DUMP, b=DUMP), "should hold one"),
        ("US.zip", zipped(US=DUMP)[:50] + b"xx" + zipped(US=DUMP)[52:], "Nothing was loaded"),
        ("US.osm.pbf", DUMP.encode(), "not a whole .osm.pbf"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_the_reason_and_leaves_nothing(team, admin, name, content, reason):
    assert upload(admin, name, content).state == "failed"
    assert reason in admin.get("gazetteers/").text
    assert (team.project.gazetteers.count(), stored(team.project)) == (0, [])


def test_a_file_of_another_kind_is_refused_at_once(admin):
    assert upload(admin, "places.xlsx", b"x") is None


def test_a_file_is_replaced_by_name_removed_put_back_and_deleted(
    team, admin, tmp_path, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        for number in (90000001, 90000002):
            (tmp_path / "US.txt").write_text(dump_line(number, "Heron School"))
            call_command("load_gazetteer", "flood", tmp_path / "US.txt")
    assert found(admin, "Heron School")[:1] == ["geonames:90000002"]
    assert len(stored(team.project)) == 1

    def searched_after(*actions):
        with django_capture_on_commit_callbacks(execute=True):
            for action in actions:
                assert post(admin, f"{number}/{action}").status_code == 200
        return bool(lookup(team.project, "geonames:90000002")), has_streets(team.project)

    number = team.project.gazetteers.get().pk
    assert searched_after("remove", "remove") == (False, False)
    assert searched_after("restore", "delete") == (True, True)
    assert searched_after("remove", "delete") == (False, False)
    assert stored(team.project) == []
    assert post(admin, f"{number}/delete").status_code == 404


def test_search_goes_on_when_a_file_has_gone_from_storage(team, admin):
    upload(admin, "US.txt", DUMP.encode())
    default_storage.delete(team.project.gazetteers.get().stored)
    assert found(admin, "Houston")[0] == "geonames:4699066"
    assert "missing: load it again" in admin.get("gazetteers/").text
