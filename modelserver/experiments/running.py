"""One experiment: train on train, choose on dev, score test. The result is plain JSON."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from modelserver.experiments import building
from modelserver.experiments.behaviour import behaviour, outcome
from modelserver.experiments.candidates import Candidates, Search
from modelserver.experiments.corpus import SPLITS, Corpus, Post, language_of, read_predictions
from modelserver.experiments.scoring import Figures, Ranked, linking_figures, tagging_figures
from modelserver.experiments.systems import SYSTEMS, Refused, Settings, settings_for
from modelserver.experiments.transfer import Transfer
from modelserver.gazetteer.toponyms import same_place
from modelserver.progress import Progress, no_progress
from modelserver.tagging.gazetteer_matches import Lookup

Result = dict[str, Any]


class Resources(NamedTuple):
    """What the installation lends to an experiment."""

    lookup: Lookup
    gazetteer: Callable[[Settings], tuple[str, Search]]  # what it is, in words, and its search
    base: Callable[[str, str], str]  # for a system and a language, the operator's model if there is one


def run(
    corpus: Corpus,
    name: str,
    given: Mapping[str, Any],
    resources: Resources,
    transfer: Transfer | None = None,
    progress: Progress = no_progress,
) -> Result:
    system, settings = SYSTEMS[name], settings_for(name, given)
    if not corpus.test:
        raise Refused(f"There is no post to score: the test split of {corpus.name}, or the chosen part, is empty.")
    if transfer:
        transfer = transfer.apart_from(corpus)
    if "base" in system.uses and not settings.base:
        language = language_of(corpus.posts + (transfer.source.train if transfer else []))
        settings = replace(settings, base=resources.base(name, language) or system.bases.get(language, ""))
    with building.repeatable(settings.seed) if "epochs" in system.uses else contextlib.nullcontext():
        if system.task == "tagging":
            figures = _tagging(corpus, name, settings, resources, transfer, progress)
        else:
            figures = _linking(corpus, name, settings, resources, progress)
    return figures | _about(corpus) | {
        "system": name, "title": system.title, "task": system.task, "transfer": transfer and transfer.about,
        "settings": {option: getattr(settings, option) for option in system.uses},
        **building.about_base(system, settings.base),
    }  # fmt: skip


def score_file(corpus: Corpus, file: Path, linking: bool) -> Result:
    """A post that the file lacks, or a mention whose stretch it lacks, is a miss."""
    said = read_predictions(file, corpus)
    found = [said.get(post.id, {}) for post in corpus.test]
    if linking:
        _need_links(corpus.test, "test")
        stretches = [{span[:2]: places for span, places in own.items()} for own in found]
        mentions = [
            Ranked(number, gold, stretches[number].get(span[:2], []))
            for number, post in enumerate(corpus.test)
            for span, gold in post.places.items()
            if gold
        ]
        figures = linking_figures(mentions) | {"candidates": "the file's own"}
    else:
        mft = outcome([post.example for post in corpus.test], found)
        figures = _tagged(corpus.test, found) | {"behaviour": {"mft": mft}}
    return figures | _about(corpus) | {
        "system": "file", "title": file.name, "task": "linking" if linking else "tagging", "settings": {},
        "missing_posts": len(corpus.test) - len(said),
    }  # fmt: skip


def _about(corpus: Corpus) -> Result:
    return {
        "release": corpus.name,
        "events": sorted({post.event for post in corpus.posts}),
        "language": language_of(corpus.posts),
        "splits": {split: len(getattr(corpus, split)) for split in SPLITS},
    }


def _tagging(
    corpus: Corpus, name: str, settings: Settings, resources: Resources, transfer: Transfer | None, progress: Progress
) -> Figures:
    stages = transfer.stages(corpus) if transfer else [corpus]
    for stage in stages:
        if not any(post.places for post in stage.train):
            raise Refused(f"There is nothing to learn from: the train split of {stage.name} has no mention.")
    tagger = building.tagger(name, settings, [corpus, *stages], resources.lookup)
    for stage in stages:
        if transfer and stage is corpus:
            transfer.hand_over(tagger, corpus)
        tagger.fit([post.example for post in stage.train], [post.example for post in stage.dev], progress)
    dev, test = ([post.example for post in posts] for posts in (corpus.dev, corpus.test))
    found = tagger.tag(test)
    return _tagged(corpus.test, found) | {
        "dev": _tagged(corpus.dev, tagger.tag(dev)) if dev else None,
        "dev_by_epoch": getattr(tagger, "dev_scores", []),
        "behaviour": behaviour(tagger, test, found, settings.seed),
    }


def _tagged(posts: Sequence[Post], found: Sequence[Any]) -> Figures:
    return tagging_figures([post.text for post in posts], [post.places for post in posts], found)


def _linking(corpus: Corpus, name: str, settings: Settings, resources: Resources, progress: Progress) -> Figures:
    _need_links(corpus.test, "test")
    if name == "bert-lmd":
        _need_links(corpus.train, "train")
    source, search = resources.gazetteer(settings)
    candidates = Candidates(corpus, search, remember=not settings.gazetteer_only)
    examples, total = {}, len(corpus.posts)
    for done, post in enumerate(corpus.posts):
        progress(done, total)
        examples[post.id] = list(candidates.examples(post).values())
    train, dev, test = ([it for post in getattr(corpus, split) for it in examples[post.id]] for split in SPLITS)
    ranker = building.ranker(name, settings, dev, progress)
    ranker.fit(train)

    def scored(posts: Sequence[Post]) -> Figures | None:
        mentions = [
            Ranked(number, it.gold, [place for place, _ in ranker.rank(it)])
            for number, post in enumerate(posts)
            for it in examples[post.id]
            if it.gold
        ]
        return linking_figures(mentions) if mentions else None

    listed = [
        any(hit.position is not None and same_place(hit.toponym, it.gold) for hit in it.candidates)
        for it in test
        if it.gold
    ]
    return (scored(corpus.test) or {}) | {
        "dev": scored(corpus.dev),
        "dev_by_epoch": getattr(ranker, "dev_scores", []),
        "candidates": source
        + ("" if settings.gazetteer_only else ", then the places that train's links gave the name"),
        "gazetteer_coverage": sum(listed) / len(listed),
    }


def _need_links(posts: Sequence[Post], split: str) -> None:
    if not any(place for post in posts for place in post.places.values()):
        raise Refused(f"No mention in the {split} split is linked to a place. Link some, and make a new release.")
