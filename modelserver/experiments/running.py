"""One experiment: train on train, choose on dev, score test. The result is plain JSON."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from modelserver.experiments import building
from modelserver.experiments.behaviour import behaviour, outcome
from modelserver.experiments.corpus import SPLITS, Corpus, Post, language_of, read_predictions
from modelserver.experiments.link_examples import link_examples, train_split_places
from modelserver.experiments.scoring import Figures, Ranked, linking_figures, tagging_figures
from modelserver.experiments.systems import SYSTEMS, ExperimentError, Settings, settings_for
from modelserver.experiments.transfer import Transfer
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.same_place import same_place
from modelserver.linking.candidates import LinkExample
from modelserver.linking.places import Places, Search
from modelserver.linking.ranker import Ranker
from modelserver.progress import Progress, no_progress

Result = dict[str, Any]


class Resources(NamedTuple):
    """What the installation lends to an experiment."""

    world: Callable[[], Index]  # opens the offline gazetteer
    gazetteer: Callable[[Settings], tuple[str, Search]]  # its description, and its search
    base: Callable[[str, str], str]  # for a system and a language, the operator's model if there is one


def run(
    corpus: Corpus,
    name: str,
    given: Mapping[str, Any],
    resources: Resources,
    transfer: Transfer | None = None,
    progress: Progress = no_progress,
) -> Result:
    system = SYSTEMS[name]
    settings = settings_for(name, given)
    if not corpus.test:
        raise ExperimentError(
            f"There is no post to score: the test split of {corpus.name}, or the chosen part, is empty."
        )
    if transfer:
        transfer = transfer.apart_from(corpus)
    if "base" in system.uses and not settings.base:
        source_posts = transfer.source.train if transfer else []
        language = language_of(corpus.posts + source_posts)
        settings = replace(settings, base=resources.base(name, language) or system.bases.get(language, ""))
    uses_torch = "epochs" in system.uses
    with building.repeatable(settings.seed) if uses_torch else contextlib.nullcontext():
        if system.task == "tagging":
            figures = _run_tagger(corpus, name, settings, resources, transfer, progress)
        else:
            figures = _run_ranker(corpus, name, settings, resources, progress)
    return {
        **figures,
        **_describe(corpus),
        "system": name,
        "title": system.title,
        "task": system.task,
        "transfer": transfer.about if transfer else None,
        "settings": {option: getattr(settings, option) for option in system.uses},
        **building.about_base(system, settings.base),
    }


def score_file(corpus: Corpus, file: Path, linking: bool) -> Result:
    """A post that the file lacks, or a mention whose offsets it lacks, is a miss."""
    by_post = read_predictions(file, corpus)
    found = [by_post.get(post.id, {}) for post in corpus.test]
    if linking:
        _require_links(corpus.test, "test")
        mentions = []
        for number, post in enumerate(corpus.test):
            by_offsets = {span[:2]: places for span, places in found[number].items()}
            for span, gold in post.places.items():
                if gold:
                    mentions.append(Ranked(number, gold, by_offsets.get(span[:2], [])))
        figures = linking_figures(mentions) | {"candidates": "the file's own"}
    else:
        mft = outcome([post.example for post in corpus.test], found)
        figures = _score_tags(corpus.test, found) | {"behaviour": {"mft": mft}}
    return {
        **figures,
        **_describe(corpus),
        "system": "file",
        "title": file.name,
        "task": "linking" if linking else "tagging",
        "settings": {},
        "missing_posts": len(corpus.test) - len(by_post),
    }


def _describe(corpus: Corpus) -> Result:
    return {
        "release": corpus.name,
        "events": sorted({post.event for post in corpus.posts}),
        "language": language_of(corpus.posts),
        "splits": {split: len(getattr(corpus, split)) for split in SPLITS},
    }


def _run_tagger(
    corpus: Corpus, name: str, settings: Settings, resources: Resources, transfer: Transfer | None, progress: Progress
) -> Figures:
    stages = transfer.stages(corpus) if transfer else [corpus]
    for stage in stages:
        if not any(post.places for post in stage.train):
            raise ExperimentError(f"There is nothing to learn from: the train split of {stage.name} has no mention.")

    def open_places() -> Places:
        _, search = resources.gazetteer(settings)
        return train_split_places([corpus, *stages], resources.world(), search)

    tagger = building.tagger(name, settings, [corpus, *stages], open_places)
    for stage in stages:
        if transfer and stage is corpus:
            transfer.hand_over(tagger, corpus)
        tagger.fit([post.example for post in stage.train], [post.example for post in stage.dev], progress)
    dev = [post.example for post in corpus.dev]
    test = [post.example for post in corpus.test]
    found = tagger.tag(test)
    return _score_tags(corpus.test, found) | {
        "dev": _score_tags(corpus.dev, tagger.tag(dev)) if dev else None,
        "dev_by_epoch": getattr(tagger, "dev_scores", []),
        "behaviour": behaviour(tagger, test, found, settings.seed),
    }


def _score_tags(posts: Sequence[Post], found: Sequence[Any]) -> Figures:
    return tagging_figures([post.text for post in posts], [post.places for post in posts], found)


def _run_ranker(corpus: Corpus, name: str, settings: Settings, resources: Resources, progress: Progress) -> Figures:
    _require_links(corpus.test, "test")
    if name == "bert-lmd":
        _require_links(corpus.train, "train")
    source, search = resources.gazetteer(settings)
    if not settings.gazetteer_only:
        source += ", then the places that train's links gave the name"
    places = train_split_places([corpus], resources.world(), search)
    examples = link_examples(corpus, places, not settings.gazetteer_only, progress)

    def examples_of(posts: Sequence[Post]) -> list[LinkExample]:
        return [example for post in posts for example in examples[post.id]]

    ranker = building.ranker(name, settings, examples_of(corpus.dev), progress)
    ranker.fit(examples_of(corpus.train))
    in_gazetteer = [_gazetteer_has_gold(example) for example in examples_of(corpus.test) if example.gold]
    return (_score_ranker(ranker, corpus.test, examples) or {}) | {
        "dev": _score_ranker(ranker, corpus.dev, examples),
        "dev_by_epoch": getattr(ranker, "dev_scores", []),
        "candidates": source,
        "gazetteer_coverage": sum(in_gazetteer) / len(in_gazetteer),
    }


def _score_ranker(ranker: Ranker, posts: Sequence[Post], examples: Mapping[str, list[LinkExample]]) -> Figures | None:
    mentions = []
    for number, post in enumerate(posts):
        for example in examples[post.id]:
            if example.gold:
                places = [place for place, _ in ranker.rank(example)]
                mentions.append(Ranked(number, example.gold, places))
    return linking_figures(mentions) if mentions else None


def _gazetteer_has_gold(example: LinkExample) -> bool:
    hits = [candidate.toponym for candidate in example.candidates if candidate.position is not None]
    return any(example.gold and same_place(hit, example.gold) for hit in hits)


def _require_links(posts: Sequence[Post], split: str) -> None:
    if not any(any(post.places.values()) for post in posts):
        raise ExperimentError(
            f"No mention in the {split} split is linked to a place. Link some, and make a new release."
        )
