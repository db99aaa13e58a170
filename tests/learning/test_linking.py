import pytest

from annotator.gazetteer.search import adopt, search
from annotator.learning import registry
from annotator.learning.candidates import rank_mention
from annotator.learning.ranker_training import train_ranker
from annotator.workflow.models import Link
from tests.team import run_jobs, span


def place(team, name, country, state=None):
    found = search(team.project, name, limit=30).toponyms
    return next(
        it
        for it in found
        if it["country_code"] == country and it["level"] == "city" and state in (None, it["address"].get("state"))
    )


def mention(team, text, name, *others, code="ctc", **fields):
    post = team.post(text, span(text, name, code), *others, **fields)
    return post.mentions.get(start=text.index(name))


def linked(team, name, toponym, **fields):
    one = mention(team, f"News from {name}", name, **fields)
    one.tasks.all().delete()
    adopt(team.project, [toponym] if toponym else [])
    return Link.objects.create(mention=one, toponym=toponym, toponym_id=toponym["id"] if toponym else "", phase=1)


def first(one):
    return rank_mention(one).toponyms[0]


def test_a_link_counts_in_its_own_event_only_and_is_never_applied_without_a_person(team):
    libyan, lebanese = place(team, "Tripoli", "LY"), place(team, "Tripoli", "LB")
    linked(team, "Tripoli", libyan, event="Derna", countries=["LY"])
    again = mention(team, "Aid leaves Tripoli", "Tripoli", event="Derna")
    elsewhere = mention(team, "Aid leaves Tripoli", "Tripoli", event="Blast", countries=["LB"])
    assert (first(again)["id"], first(elsewhere)["id"]) == (libyan["id"], lebanese["id"])
    assert Link.objects.count() == 1


def test_the_events_links_outweigh_prominence(team):
    small = place(team, "Paris", "US", "Texas")
    linked(team, "Paris", small)
    assert first(mention(team, "Hail in Paris", "Paris"))["id"] == small["id"]


def test_a_nickname_is_learned_from_pool_links_but_not_from_control_or_dev_links(team):
    city = place(team, "New Orleans", "US")
    for sample in ("control", "dev"):
        linked(team, "Gumbotown", city, sample=sample)
    asked = mention(team, "Rain in Gumbotown", "Gumbotown")
    assert not rank_mention(asked).preselect
    linked(team, "Gumbotown", city)
    assert (first(asked)["id"], rank_mention(asked).preselect) == (city["id"], True)


def test_the_posts_other_mentions_choose_between_namesakes(team):
    text = "Hail in Springfield and all over Oregon"
    one = mention(team, text, "Springfield", span(text, "Oregon", "sta"), countries=["US"])
    assert first(one)["address"]["state"] == "Oregon"


def test_what_the_events_posts_usually_name_chooses_too(team):
    for _ in range(3):
        mention(team, "Fire in California", "California", code="sta", countries=["US"])
    assert first(mention(team, "Paradise is burning", "Paradise"))["address"]["state"] == "California"


def test_the_type_chooses_between_a_state_and_its_town(team):
    levels = [first(mention(team, "Quake in Puebla", "Puebla", code=code))["level"] for code in ("sta", "ctc")]
    assert levels == ["state", "city"]


def test_it_says_none_of_these_for_a_building_that_only_resembles_a_town(team):
    assert rank_mention(mention(team, "Fire in Athens", "Athens", countries=["GR"])).preselect
    assert not rank_mention(mention(team, "Shelter at Lincoln Hall", "Lincoln Hall", code="lan")).preselect


def test_training_learns_a_projects_own_habit(team):
    """These people mean the town whenever they say that it is a state."""
    for name in ("Puebla", "Oaxaca", "Durango", "Zacatecas", "Colima", "Campeche", "Chihuahua", "Guanajuato") * 5:
        linked(team, name, place(team, name, "MX"), code="sta", event=f"Quake {Link.objects.count()}")
    asked = mention(team, "Quake in Aguascalientes", "Aguascalientes", code="sta", countries=["MX"])
    assert first(asked)["level"] == "state"
    train_ranker(team.project)
    assert (first(asked)["level"], rank_mention(asked).source) == ("city", "v1")


def test_enough_new_links_wake_the_ranker(team, django_capture_on_commit_callbacks):
    city, people = place(team, "Kochi", "IN"), team.annotators(2)
    for number in range(10):
        mention(team, f"Day {number} in Kochi", "Kochi")
    with django_capture_on_commit_callbacks(execute=True):
        for person in people * 10:
            person.link(city["id"])
    run_jobs()
    assert registry.current(team.project, "ranker").scores["dev"]["first_right"] == 1


def test_a_nickname_is_known_in_other_spellings_too(team):
    city = place(team, "Jahra", "KW")
    linked(team, "ام الزرفات", city)
    asked = [mention(team, f"سيول {name}", name) for name in ("منطقة أم الزرفات", "بأم_الزرفات")]
    assert [first(one)["id"] for one in asked] == [city["id"]] * 2


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("Floods in Tete", "city"),
        ("Floods in Tete province", "state"),
        ("Floods in Tete, Sofala and Manica provinces", "state"),
        ("Floods in the province of Tete", "state"),
    ],
)
def test_a_word_beside_the_name_says_what_kind_of_place_it_is(team, text, level):
    assert first(mention(team, text, "Tete", countries=["MZ"]))["level"] == level


def test_a_hashtag_is_read_as_its_words(team):
    assert first(mention(team, "Surge in #StLucieCounty", "StLucieCounty"))["name"] == "Saint Lucie County"


def test_a_town_and_its_county_do_not_pass_their_links_to_each_other(team):
    town = place(team, "Victoria", "US", "Texas")
    county = search(team.project, "Victoria County, Texas").toponyms[0]
    assert county["level"] == "county"
    linked(team, "Victoria", town, event="Harvey", countries=["US"])
    linked(team, "Victoria County", county, event="Imelda", countries=["US"])
    assert first(mention(team, "Floods in Victoria County", "Victoria County", event="Harvey"))["id"] == county["id"]
    assert first(mention(team, "Floods in Victoria", "Victoria", event="Imelda"))["id"] == town["id"]
