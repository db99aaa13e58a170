import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import CommandError

from annotator.experiments.resources import RESOURCES
from modelserver.experiments.bert_lmd import pairs
from modelserver.experiments.corpus import read_release
from modelserver.experiments.link_examples import link_examples, train_split_places
from modelserver.experiments.running import run
from modelserver.linking.candidates import Candidate, LinkExample
from tests.experiments import toy
from tests.experiments.toy import experiment, line, place

TEXAS = place("Texas", "state", 31, -99, state_code="US-TX")
HAMLET = place("Paris", lat=43, lon=-80, country="CA", population=100)
CAPITAL = place("Paris", lat=49, lon=2, country="FR", population=2_000_000, state="France")
TOWN = place("Paris", lat=34, lon=-96, population=25_000, state="Texas", state_code="US-TX")
SHELTER = place("Hill shelter", "poi", 5, 5)


def search(name, area):
    return {"Paris": [HAMLET, TOWN, CAPITAL], "Texas": [TEXAS]}.get(name, [])


def ranked(folder, name, **settings):
    resources = RESOURCES._replace(gazetteer=lambda _: ("a made-up gazetteer", search))
    return run(read_release(folder), name, settings, resources)


def about(toponym, count=1):
    return [line(f"floods hit {toponym['name']}", (toponym["name"], "ctc", toponym)) for _ in range(count)]


@pytest.mark.parametrize(("name", "right"), [("gazetteer", 1), ("hierarchy", 2), ("hierarchy-population", 3)])
def test_the_rules_go_by_order_then_other_mentions_then_population(tmp_path, name, right):
    test = [line("Paris, Texas", ("Paris", "ctc", TOWN), ("Texas", "sta", TEXAS)), *about(CAPITAL)]
    assert ranked(toy.folder(tmp_path / "release", [], [], test), name)["accuracy"] == right / 3


@pytest.mark.parametrize("name", ["svm", "default-ranker"])
@pytest.mark.parametrize("gold", [CAPITAL, TOWN, HAMLET][::2])
def test_a_ranker_learns_whichever_place_train_prefers(tmp_path, name, gold):
    folder = toy.folder(tmp_path / "release", about(gold, 40), about(gold), about(gold))
    assert ranked(folder, name, gazetteer_only=True)["accuracy"] == 1


def test_bert_lmd_learns_to_prefer_the_gold_place_to_the_top_wrong_hit(tmp_path, tiny):
    folder = toy.folder(tmp_path / "release", about(CAPITAL, 24), about(CAPITAL), about(CAPITAL))
    result = ranked(folder, "bert-lmd", base=str(tiny("bert")), rate=0.005, epochs=6)
    assert (result["accuracy"], result["stand_in"]) == (1, True)
    example = LinkExample("in Paris", 3, 8, [Candidate(it) for it in (TOWN, CAPITAL, HAMLET)], gold=TOWN)
    assert pairs(example) == [
        ("Paris: in Paris", "Paris (city), Texas", 1), ("Paris: in Paris", "Paris (city), France", 0),
    ]  # fmt: skip


def test_no_mentions_own_gold_is_among_its_candidates(tmp_path):
    corpus = read_release(toy.folder(tmp_path / "release", about(SHELTER), about(SHELTER), about(SHELTER)))

    def offered(corpus, post):
        places = train_split_places([corpus], RESOURCES.world(), search)
        return [example.candidates for example in link_examples(corpus, places)[post.id]]

    assert offered(corpus, corpus.train[0]) == [[]]
    assert offered(corpus, corpus.test[0]) == [[Candidate(SHELTER, links=1)]]
    assert offered(corpus._replace(train=[]), corpus.test[0]) == [[]]


def test_the_result_says_where_candidates_came_from_and_how_many_held_the_gold(tmp_path):
    unknown = place("Lake camp", "poi", 6, 6)
    folder = toy.folder(
        tmp_path / "release", about(SHELTER), about(unknown), [*about(SHELTER), *about(unknown), *about(TOWN)]
    )
    both, alone = ranked(folder, "gazetteer"), ranked(folder, "gazetteer", gazetteer_only=True)
    assert (both["coverage"], both["gazetteer_coverage"], alone["coverage"]) == (2 / 3, 1 / 3, 1 / 3)
    assert "train's links" in both["candidates"]
    assert alone["candidates"] == "a made-up gazetteer"


def test_the_command_searches_the_offline_gazetteer_in_the_events_country(db, tmp_path):
    tripoli = place("Tripoli", lat=34.44, lon=35.84, country="LB")
    result = experiment(toy.folder(tmp_path / "release", [], [], about(tripoli), countries=["LB"]), "gazetteer")
    assert (result["accuracy"], result["within_161_km"]) == (1, 1)


def test_candidates_come_from_ones_own_nominatim_and_never_the_public_one(db, tmp_path, settings):
    record = {"osm_type": "node", "osm_id": 7, "lat": "5", "lon": "5", "name": "Hill shelter"}

    class Nominatim(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps([record] if "q=Hill" in self.path else []).encode())

    folder = toy.folder(tmp_path / "release", [], [], about(SHELTER | {"id": "osm:N7"}))
    with pytest.raises(CommandError, match="a server of your own"):
        experiment(folder, "gazetteer", "--nominatim")
    with HTTPServer(("127.0.0.1", 0), Nominatim) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings.NOMINATIM_URL = f"http://127.0.0.1:{server.server_port}"
        assert experiment(folder, "gazetteer", "--nominatim")["accuracy"] == 1
    with pytest.raises(CommandError, match="did not answer"):
        experiment(folder, "gazetteer", "--nominatim")
