import subprocess
import sys

import pytest

from annotator.gazetteer import project_places
from annotator.gazetteer.search import adopt, lookup, search
from tests.installation import ROOT

WITHOUT_DJANGO = """
import sys
from pathlib import Path
from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.offline import open_offline_index
from modelserver.gazetteer.search import reverse, search

sources = [open_offline_index(Path(sys.argv[1]))]
houston = search(sources, "#Houston", Area(["US"]))[0]
print(houston["id"], reverse(sources, houston["lat"], houston["lon"])[0]["id"], "django" in sys.modules)
"""


def shelter(number, name):
    position = {"lat": 28 + number / 10, "lon": -97.0, "country_code": "US", "address": {}}
    return {"id": f"osm:N{number}", "name": name, "level": "poi", **position}


def test_the_offline_gazetteer_is_searched_without_django(settings):
    command = [sys.executable, "-c", WITHOUT_DJANGO, settings.CACHE_DIR]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["geonames:4699066", "geonames:4699066", "False"]


def test_linking_takes_few_queries(team, django_assert_num_queries):
    with django_assert_num_queries(0):
        houston = lookup(team.project, "geonames:4699066")
    with django_assert_num_queries(3):
        adopt(team.project, [houston])
    with django_assert_num_queries(1):
        adopt(team.project, [houston])
    for query in ("Houston", "وبيروت"):
        with django_assert_num_queries(3):
            assert search(team.project, query).toponyms


@pytest.mark.parametrize("max_rows", [200, 3])
def test_longer_names_never_crowd_out_the_exact_one(team, monkeypatch, max_rows):
    monkeypatch.setattr(project_places, "MAX_ROWS", max_rows)
    longer = [shelter(number, f"Zorblat Camp {number}") for number in range(1, 6)]
    adopt(team.project, [*longer, shelter(9, "Zorblat")])
    found = [toponym["id"] for toponym in search(team.project, "Zorblat").toponyms]
    assert found[:3] == ["osm:N9", "osm:N1", "osm:N2"]
