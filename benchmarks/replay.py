"""Replays IDRISI events through a real server and worker, with scripted people who err at a seeded rate.

    python -m benchmarks.replay IDRISI_CLONE hurricane_harvey_2017 kuwait_floods_2018

The release must equal what the rules predict from the scripted answers. The prediction is written apart from the
product's own rules on purpose, and imports none of them.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path

from benchmarks import idrisi
from modelserver.text.spans import Span, dump_spans, load_spans
from modelserver.text.tokens import tokenize
from tests.installation import Installation

ANNOTATORS = ("ann1", "ann2", "ann3")


class Replay:
    def __init__(self, site, tweets, error, seed):
        self.site, self.error, self.seed = site, error, seed
        self.tweets = {tweet.id: tweet for tweet in tweets}
        self.annotations, self.judgements, self.reviewed = {}, {}, set()
        roles = dict.fromkeys(ANNOTATORS, "annotator") | {"meta": "meta", "expert": "expert"}
        self.clients = {
            name: site.client(site.json("add_member", "replay", name, "--role", role)["token"])
            for name, role in roles.items()
        }
        self.place = cache(self._place)

    def work(self, person, kind, answer):
        """Take one item and answer it. False if there was none."""
        client = self.clients[person]
        response = client.post(f"/api/projects/replay/{kind}/next/").raise_for_status()
        if response.status_code == 204:
            return False
        item = response.json()
        client.put(f"/api/{kind}/{item['id']}/", json=answer(person, item)).raise_for_status()
        return True

    def run(self, pace):
        busy = True
        while busy:
            started = time.monotonic()
            busy = sum(self.work(person, "labeling", self.label) for person in ANNOTATORS)
            busy += self.work("meta", "review", self.review)
            time.sleep(max(0, pace - (time.monotonic() - started)))
        while sum(self.work(person, "linking", self.judge) for person in self.clients):
            pass

    def label(self, person, item):
        """Each gold span may be missed, retyped or cut short, and a word that is no place may be marked."""
        tweet = self.tweets[item["post"]["external_id"]]
        dice, spans = random.Random(f"{self.seed} {person} {tweet.id}"), []
        for span in tweet.spans:
            slip = dice.choice(["miss", "retype", "cut"]) if dice.random() < self.error else None
            if slip == "retype":
                span = span._replace(type=dice.choice(sorted(idrisi.CODES.values())))
            elif slip == "cut":
                span = span._replace(end=span.start + tokenize(tweet.text[span.start : span.end])[0][1])
            spans += [] if slip == "miss" else [span]
        stray = Span(*dice.choice(item["post"]["tokens"]), "CITY")
        if dice.random() < self.error and not any(map(stray.overlaps, spans)):
            spans.append(stray)
        self.annotations.setdefault(tweet.id, []).append(spans)
        return {"spans": dump_spans(spans)}

    def review(self, person, item):
        self.reviewed.add(item["post"]["external_id"])
        return {"spans": dump_spans(self.tweets[item["post"]["external_id"]].spans)}

    def judge(self, person, item):
        """The right place is the gazetteer's first for the name. One may take a wrong one, find none or be unsure."""
        post, span = item["post"], Span(**item["mention"])
        dice = random.Random(f"{self.seed} {person} {post['external_id']} {span}")
        right = self.place(post["text"][span.start : span.end], post["event"])
        slips = [(self.place("Reykjavik", post["event"]), 3), (None, 3), (right, 1)]
        toponym, confidence = dice.choice(slips) if dice.random() < self.error else (right, 3)
        self.judgements.setdefault((post["external_id"], span), []).append((person, toponym, confidence))
        return {"toponym": toponym, "confidence": confidence}

    def _place(self, name, event):
        response = self.clients["meta"].get("/api/projects/replay/gazetteer/", params={"q": name, "event": event})
        return next((toponym["id"] for toponym in response.raise_for_status().json()["results"]), None)

    def predicted(self):
        return {
            post: [(*span, *self.predicted_link(post, span)) for span in self.predicted_mentions(post)]
            for post in self.annotations
        }

    def predicted_mentions(self, post):
        first, second, third = answers = self.annotations[post]
        agreed = {span for span in [*first, *second, *third] if sum(span in spans for spans in answers) >= 2}
        covered = [{at for span in spans for at in range(span.start, span.end)} for spans in [*answers, agreed]]
        disputed = any(a & b - covered[3] for a, b in combinations(covered[:3], 2))
        assert disputed == (post in self.reviewed), f"post {post} should {'' if disputed else 'not '}go to review"
        return self.tweets[post].spans if disputed else sorted(agreed)

    def predicted_link(self, post, span):
        (a, place_a, sure_a), (b, place_b, sure_b), *later = self.judgements[post, span]
        assert a != b and {a, b} < set(ANNOTATORS)
        if place_a and place_a == place_b and min(sure_a, sure_b) > 1:
            return place_a, 1, [person for person, *_ in later] == []
        if later[0][1] and later[0][2] > 1:
            return later[0][1], 2, [person for person, *_ in later] == ["meta"]
        return later[1][1], 3, [person for person, *_ in later] == ["meta", "expert"]


def released(folder):
    rows = [json.loads(line) for file in folder.glob("*.jsonl") for line in file.read_bytes().splitlines()]
    return {row["tweet_id"]: list(map(_released_mention, row["location_mentions"])) for row in rows}


def _released_mention(mention):
    toponym = mention["toponym"] and mention["toponym"]["id"]
    status_fits = mention["status"] == ("linked" if toponym else "unresolvable")
    span = mention["start_offset"], mention["end_offset"], idrisi.CODES[mention["type"]]
    return *span, toponym, mention["phase"], status_fits


def f1(pairs):
    pairs = [(set(found), set(gold)) for found, gold in pairs]
    total = sum(len(found) + len(gold) for found, gold in pairs)
    return round(2 * sum(len(found & gold) for found, gold in pairs) / total, 3) if total else None


def suggestions_shown(site, tweets):
    """For each model, in the order in which they came: the posts that it pre-annotated, and its F1 on them."""
    query = """SELECT external_id, CAST(shown AS text) FROM workflow_assignment a
               JOIN workflow_task t ON t.id = task_id JOIN posts_post p ON p.id = post_id
               WHERE stage = 'label' AND slot = 0 ORDER BY a.id"""
    by_source = {}
    for post, shown in site.sql(query):
        if "source" in (shown := json.loads(shown)):
            by_source.setdefault(shown["source"], []).append((load_spans(shown["suggestions"]), tweets[post].spans))
    return {source: {"posts": len(pairs), "typed_f1": f1(pairs)} for source, pairs in by_source.items()}


def replay(site, files, tweets, event, error=0.1, seed=1, pace=0.0):
    site.run("create_project", "replay", "--types", "idrisi")
    countries = ["--country", *idrisi.COUNTRIES[event]] if idrisi.COUNTRIES.get(event) else []
    site.run("import_posts", "replay", *files, "--event", event, "--labels", "ignore", "--copies", "all", *countries)
    people = Replay(site, tweets, error, seed)
    with site.serve("--no-demo"):
        people.run(pace)
    site.run("release", "replay", "v1", "--out", site.home / "v1")
    release, predicted = released(site.home / "v1"), people.predicted()
    mentions = [mention for mentions in release.values() for mention in mentions]
    agreement = site.json("agreement", "replay")
    return {
        "posts": len(people.tweets),
        "released": len(release),
        "differing_from_prediction": sum(release.get(id_) != predicted.get(id_, "lost") for id_ in people.tweets),
        "reviewed": len(people.reviewed),
        "mentions": len(mentions),
        "decided_in_phase": dict(sorted(Counter(mention[4] for mention in mentions).items())),
        "unresolvable": sum(mention[3] is None for mention in mentions),
        "f1_against_gold": f1(([m[:3] for m in found], people.tweets[id_].spans) for id_, found in release.items()),
        "labeling": {name: agreement["labeling"][name] for name in ("cohen_kappa", "pairwise_f1")},
        "linking": {name: agreement["linking"][name] for name in ("cohen_kappa", "toponym_agreement")},
        "suggestions": suggestions_shown(site, people.tweets),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("events", nargs="+")
    parser.add_argument("--error", type=float, default=0.1, help="how often a scripted person errs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pace", type=float, default=1.0, help="seconds a post, which gives the worker time to learn")
    options = parser.parse_args()
    differing = 0
    for event in options.events:
        files = [idrisi.path(options.clone, event, split) for split in ("train", "dev")]
        tweets = [tweet for split in ("train", "dev") for tweet in idrisi.read(options.clone, event, split)]
        with tempfile.TemporaryDirectory() as home:
            site = Installation(home, weights=True)
            figures = replay(site, files, tweets, event, options.error, options.seed, options.pace)
        print(json.dumps({event: figures}, indent=2), flush=True)
        differing += figures["differing_from_prediction"]
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
