"""These tests have no `db` fixture, so any query would fail them."""

from functools import partial

import pytest

from annotator.gazetteer.offline import offline_index
from modelserver.gazetteer.entries import Area
from modelserver.geoparser import Geoparser, Text
from modelserver.linking.places import InMemoryPlaces, search_indexes
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import Ensemble
from modelserver.tagging.type_priors import PlaceType
from modelserver.text.spans import Span

TYPES = [PlaceType("ctc", "Town", levels=("city",))]
AREAS = {"Derna": Area(("LY",)), "Misrata": Area(("LY",)), "Blast": Area(("LB",))}


@pytest.fixture
def places():
    indexes = [offline_index()]
    return InMemoryPlaces(indexes, partial(search_indexes, indexes), AREAS)


def mentions(places, text):
    geoparser = Geoparser(TYPES, places, tagger_for=lambda lang: Ensemble(CrfTagger(TYPES)))
    [record] = geoparser.geoparse([text], language_of=lambda text: "en")
    return record["location_mentions"]


@pytest.mark.parametrize(("event", "country"), [("Derna", "LY"), ("Blast", "LB")])
def test_it_finds_and_links_a_place_in_the_events_country(places, event, country):
    [mention] = mentions(places, Text("1", "Aid has arrived in Tripoli", event))
    assert (mention["text"], mention["type"], mention["toponym"]["country_code"]) == ("Tripoli", "Town", country)


def test_a_link_counts_once_it_is_added_and_only_in_events_of_its_country(places):
    def offered(event):
        [mention] = mentions(places, Text("1", "Qzxtown", event, [Span(0, 7, "ctc")]))
        return [candidate["id"] for candidate in mention["candidates"]]

    tripoli = places.search("Tripoli", "Derna")[0]
    assert offered("Derna") == []
    places.add_link("Derna", "qzxtown", tripoli)
    assert [offered(event) for event in AREAS] == [[tripoli["id"]], [tripoli["id"]], []]
