"""Tagging with no labels and after `train`, through the commands, each beside its baseline."""

import json
import time
from collections.abc import Sequence
from typing import Any

from benchmarks.learning_setup import HOME, Data, show, toponymist

# isort: split
import pycrfsuite

from benchmarks.idrisi import CODES
from modelserver.tagging.tagger import Example
from modelserver.text.bio import from_tags, to_bio
from modelserver.text.spans import Span
from modelserver.text.tokens import tokenize

PRETRAINED = "dslim/bert-base-NER"


def pretrained_pipeline(posts: Sequence[Example]) -> list[list[Span]]:
    from transformers import pipeline

    found = []
    for entities in pipeline("ner", PRETRAINED, aggregation_strategy="first")([post.text for post in posts]):
        places = [entity for entity in entities if entity["entity_group"] == "LOC"]
        found.append([Span(place["start"], place["end"], "") for place in places])
    return found


def plain_crf(train: Sequence[Example], dev: Sequence[Example]) -> list[list[Span]]:
    """One typed CRF on words, their shapes and the gazetteer."""

    def features(example: Example) -> list[list[str]]:
        by_word = []
        for start, end in tokenize(example.text):
            word = example.text[start:end]
            row = [word.lower(), f"<{word[:3]}", f"{word[-3:]}>", f"{word.istitle()}{word.isupper()}{word.isdigit()}"]
            for match in example.matches:
                if match.start <= start < match.end:
                    row.append(f"{match.level}{match.start == start}{match.population > 50_000}")
            by_word.append(row)
        # Each word also gets the features of the words on either side.
        padded = [[], *by_word, []]
        rows = []
        for index in range(len(by_word)):
            rows.append([f"{step}:{feature}" for step in range(3) for feature in padded[index + step]])
        return rows

    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 60}, verbose=False)
    tagger = pycrfsuite.Tagger()
    for example in train:
        trainer.append(features(example), to_bio(tokenize(example.text), example.spans))
    trainer.train(str(HOME / "plain.crfsuite"))
    tagger.open(str(HOME / "plain.crfsuite"))
    return [from_tags(tokenize(example.text), tagger.tag(features(example))) for example in dev]


def show_geoparsed(name: str, pairs: list[tuple[Any, list[dict[str, Any]]]]) -> None:
    found = []
    for _, mentions in pairs:
        spans = []
        for mention in mentions:
            spans.append(Span(mention["start_offset"], mention["end_offset"], CODES[mention["type"]]))
        found.append(spans)
    show(name, [tweet for tweet, _ in pairs], found)


def measure(data: Data, lang: str) -> None:
    events = data.events(lang)
    dev = {event: data.examples(event, "dev") for event in events}
    every = [example for examples in dev.values() for example in examples]
    if data.args.only != "trained":
        data.create_project(f"cold-{lang}", events, "ignore")
        if lang == "en":
            show(f"en, no labels: {PRETRAINED}", every, pretrained_pipeline(every))
        show_geoparsed(
            f"{lang}, no labels: Toponymist with no weights", data.geoparse(f"cold-{lang}", events, "--quick")
        )
        show_geoparsed(f"{lang}, no labels: Toponymist", data.geoparse(f"cold-{lang}", events))
    if data.args.only != "cold":
        plain = [spans for event in events for spans in plain_crf(data.examples(event, "train"), dev[event])]
        show(f"{lang}, trained: a plain CRF for each event", every, plain)
        data.create_project(lang, events, "gold", "--control-share", data.args.control_share)
        began = time.process_time()
        for version in json.loads(toponymist("train", lang, "--json"))["versions"]:
            print("  {kind}: {examples} examples, {state}".format(**version), version["settings"].get("base", ""))
            if version["scores"]["dev_before"]:
                print("    dev posts: {dev[f1]:.3f}, against {dev_before[f1]:.3f} without".format(**version["scores"]))
        print(f"  `train` took {time.process_time() - began:.0f} CPU seconds")
        show_geoparsed(f"{lang}, trained: Toponymist's quick learner alone", data.geoparse(lang, events, "--quick"))
        show_geoparsed(f"{lang}, trained: Toponymist", data.geoparse(lang, events))


if __name__ == "__main__":
    chosen = Data(__doc__, only={"choices": ["cold", "trained"]}, control_share={"type": float, "default": 0.1})
    for language in chosen.languages:
        measure(chosen, language)
