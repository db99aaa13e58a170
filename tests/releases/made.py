"""Making a release in a test, and reading it."""

import csv
import io
import itertools
import json

from django.core.management import call_command

from annotator.workflow.models import Link
from tests.team import span

SPLITS = ("train", "dev", "test")
KOCHI = {
    "id": "geonames:1273874", "name": "Kochi", "level": "city", "lat": 9.93988, "lon": 76.26022,
    "country_code": "IN", "address": {"city": "Kochi", "state": "Kerala", "country": "India"}, "population": 6333553,
}  # fmt: skip
QUITO = {
    "id": "osm:R1234567890", "name": "Quito", "level": "city", "lat": -0.2201641, "lon": -78.5123274,
    "country_code": "EC", "address": {"city": "Quito", "country": "Ecuador"}, "ids": ["wikidata:Q29001234"],
    "osm_json": {
        "osm_type": "relation", "osm_id": 1234567890, "lat": "-0.2201641", "lon": "-78.5123274",
        "display_name": "Quito, 170150-1234, Ecuador", "address": {"city": "Quito", "postcode": "170150-1234"},
        "extratags": {"population": "2011388", "wikidata": "Q29001234", "gns:uni": "-1310201"},
    },
}  # fmt: skip
_folders = itertools.count()


class Folder:
    def __init__(self, path, said=""):
        self.path, self.said = path, said

    def text(self, name):
        return (self.path / name).read_bytes().decode()

    def lines(self, name):
        return [json.loads(line) for line in self.text(name).splitlines()]

    def json(self, name):
        return json.loads(self.text(name))

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.text("mentions.csv"), newline="")))

    def posts(self):
        return {line["tweet_id"]: line for split in SPLITS for line in self.lines(f"{split}.jsonl")}

    def splits(self):
        return {line["tweet_id"]: split for split in SPLITS for line in self.lines(f"{split}.jsonl")}

    def sizes(self):
        return [len(self.lines(f"{split}.jsonl")) for split in SPLITS]

    def files(self):
        return {path.name: path.read_bytes() for path in self.path.iterdir()}


def release(team, root, version="1.0", *options, out=None):
    out, said = out or root / f"release-{next(_folders)}", io.StringIO()
    call_command("release", team.project.slug, version, "--out", str(out), *options, stdout=said)
    return Folder(out, said.getvalue())


def linked_post(team, text, words, toponym, link=None, **fields):
    post = team.post(text, span(text, words), **fields)
    post.tasks.all().delete()
    values = {"phase": 1, "confidence": 3, "toponym_id": toponym["id"] if toponym else "", **(link or {})}
    Link.objects.create(mention=post.mentions.get(), toponym=toponym, **values)
    return post


def decided(team, count, **fields):
    return [team.post(f"Water is {number} feet deep", decided=True, **fields) for number in range(count)]
