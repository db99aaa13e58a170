from annotator.projects.guidelines import STARTING_GUIDELINES
from annotator.projects.models import Project

ARABIC = "حدّد كل"
EDITED = STARTING_GUIDELINES + "\n\nMark *shelters* too."


def in_arabic(person, slug="flood"):
    return person.client.get(f"/p/{slug}/guidelines/", headers={"Accept-Language": "ar"}).text


def test_arabic_readers_keep_their_text_when_the_english_changes_and_see_the_change(team):
    admin, person = team.person("admin"), team.person()
    admin.client.post("/p/flood/guidelines/", {"text": EDITED})
    assert ARABIC in in_arabic(person)
    assert "<em>shelters</em>" in in_arabic(person)
    admin.client.post("/p/flood/guidelines/", {"text": EDITED, "text_ar": "حدّد الملاجئ أيضًا"})
    current = team.project.guidelines.latest("version")
    assert (current.text_in("ar"), current.text_in("en")) == ("حدّد الملاجئ أيضًا", EDITED)
    admin.client.post("/p/flood/guidelines/", {"text": EDITED, "text_ar": ""})
    assert team.project.guidelines.latest("version").text_in("ar") == EDITED


def test_a_new_project_keeps_the_arabic_beside_edited_starting_guidelines(team):
    admin = team.person("admin")
    form = {"name": "Quake", "slug": "quake", "type_set": "crisis", "annotators": 3, "disputes": "review"}
    admin.client.post("/new/", form | {"control_share": 0.1, "guidelines": EDITED})
    assert ARABIC in Project.objects.get(slug="quake").guidelines.get().text_in("ar")


def test_the_list_of_changes_shows_no_markdown(team):
    admin, person = team.person("admin"), team.person()
    person.get("guidelines/")
    admin.client.post("/p/flood/guidelines/", {"text": EDITED})
    assert "*shelters*" not in person.get("guidelines/").text


def test_a_second_tab_does_not_replace_a_version_that_it_never_showed(team):
    admin = team.person("admin")
    admin.client.post("/p/flood/guidelines/", {"text": "First", "version": 1})
    page = admin.client.post("/p/flood/guidelines/", {"text": "Second", "version": 1})
    assert "A newer version" in page.text
    assert team.project.guidelines.latest("version").text == "First"
    admin.client.post("/p/flood/guidelines/", {"text": "Second", "version": page.context["form"]["version"].value()})
    assert team.project.guidelines.latest("version").text == "Second"


def test_renaming_or_redefining_a_type_is_a_new_version_and_a_new_colour_is_not(team):
    admin, town = team.person("admin"), team.project.types.get(code="ctc")
    form = {"name": town.name, "definition": town.definition, "key": town.key, "levels": town.levels}
    for change in ({"colour": "#112233"}, {"name": "Town"}, {"definition": "Any settlement."}):
        form |= change
        admin.client.post(f"/p/flood/types/{town.pk}/", form)
    assert list(team.project.guidelines.order_by("version").values_list("change", flat=True)) == [
        "",
        "The type “City/town/county” is now called “Town”.",
        "The type “Town” has a new definition.",
    ]
