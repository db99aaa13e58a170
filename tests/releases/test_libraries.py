"""Releases load as they are. The readers may be in another environment: name its Python in TEST_READERS_PYTHON."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.releases.made import KOCHI, QUITO, decided, linked_post, release
from tests.team import span

PYTHON = os.environ.get("TEST_READERS_PYTHON", sys.executable)
ID = "1234567890123456789"
ARABIC = "🇱🇧 حريق ببيروت وفي مرفأ بيروت"


def read_with(library, code, folder):
    """What the code leaves in `result`, when run in the release's folder."""
    if subprocess.run([PYTHON, "-c", f"import importlib.util as u; exit(not u.find_spec('{library}'))"]).returncode:
        pytest.skip(f"{library} is not installed")
    env = os.environ | {"HF_HOME": str(folder.path.parent / "hub"), "HF_HUB_OFFLINE": "1"}
    program = f"import json, {library}\n{code}\nprint(json.dumps(result))"
    done = subprocess.run([PYTHON, "-c", program], cwd=folder.path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture
def folder(team, tmp_path):
    """The hard case for a reader that guesses: train has no mention or date, dev is empty, and test has them all."""
    decided(team, 2)
    fields = {"event": "Others", "posted_at": datetime(2020, 8, 4, 15, 8, tzinfo=UTC)}
    linked_post(team, "Quake in Quito", "Quito", QUITO, {"features": {"event": "yes"}}, external_id=ID, **fields)
    linked_post(team, "Rain in Kochi", "Kochi", KOCHI, external_id="1234567890123456790", **fields)
    mentions = [{"start": 9, "end": 14, "type": "ctc"}, span(ARABIC, "مرفأ بيروت", "lan")]
    team.post(ARABIC, *mentions, external_id="1234567890123456791", lang="ar", event="Others")
    return release(team, tmp_path, "1", "--split", "event", "--test-events", "Others")


def test_hugging_face_datasets_loads_both_editions(folder, team, tmp_path):
    editions = [folder, release(team, tmp_path, "1", "--ids-only")]
    code = f"""
loaded = [datasets.load_dataset(path) for path in {[str(each.path) for each in editions]}]
result = [{{split: list(rows) for split, rows in each.items()}} for each in loaded]
for row in (row for each in result for rows in each.values() for row in rows):
    row["created_at"] = row["created_at"] and row["created_at"].isoformat()
"""
    written = [{split: each.lines(f"{split}.jsonl") for split in ("train", "test")} for each in editions]
    assert read_with("datasets", code, folder) == written


def test_spacy_converts_bio_and_bilou(folder):
    code = """
from pathlib import Path
from spacy.cli import convert
result = []
for name in ("test.bio", "test.bilou", "dev.bio"):
    convert(Path(name), "..", converter="ner", file_type="spacy")
    docs = spacy.tokens.DocBin().from_disk(f"../{Path(name).stem}.spacy").get_docs(spacy.blank("xx").vocab)
    result.append([[entity.text, entity.label_] for doc in docs for entity in doc.ents])
"""
    entities = [["Quito", "ctc"], ["Kochi", "ctc"], ["بيروت", "ctc"], ["مرفأ بيروت", "lan"]]
    assert read_with("spacy", code, folder) == [entities, entities, []]


def test_pandas_reads_the_posts_and_the_table_with_exact_ids(folder):
    code = """
posts, table = pandas.read_json("test.jsonl", lines=True), pandas.read_csv("mentions.csv")
empty = pandas.read_json("dev.jsonl", lines=True)
result = [str(posts.tweet_id[0]), posts.text[2], str(table.tweet_id[0]), table.lon.min(), len(table), len(empty)]
"""
    assert read_with("pandas", code, folder) == [ID, ARABIC, ID, QUITO["lon"], 4, 0]


def test_geopandas_reads_the_map(folder):
    code = """
places = geopandas.read_file("mentions.geojson")
result = [places.crs.to_epsg(), places.tweet_id[0], list(places.geometry.x), list(places.geometry.y)]
"""
    lons, lats = ([place[axis] for place in (QUITO, KOCHI)] for axis in ("lon", "lat"))
    assert read_with("geopandas", code, folder) == [4326, ID, lons, lats]
