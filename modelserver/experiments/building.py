"""From a system's name to an unfitted tagger or ranker. Only those that need torch import it."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from modelserver.experiments.corpus import Corpus
from modelserver.experiments.passages import passages
from modelserver.experiments.product import ProductTagger
from modelserver.experiments.stanford import StanfordTagger
from modelserver.experiments.systems import Settings, System
from modelserver.linking.candidates import LinkExample
from modelserver.linking.places import Places
from modelserver.linking.ranker import LinearRanker, Ranker
from modelserver.progress import Progress
from modelserver.tagging.tagger import Tagger


def tagger(name: str, settings: Settings, corpora: Sequence[Corpus], open_places: Callable[[], Places]) -> Tagger:
    """`corpora` are all that it will learn from or read, the one that it is scored on first."""
    if name == "crf":
        return StanfordTagger(settings)
    if name == "default":
        return ProductTagger(settings, corpora[0].place_types, open_places())
    from modelserver.experiments import bilstm, embedders, luke

    types = list(dict.fromkeys(place_type.code for corpus in corpora for place_type in corpus.place_types))
    if name == "luke":
        return luke.LukeTagger(settings, types)
    if name.startswith("bert"):
        return bilstm.BilstmTagger(settings, types, embedders.Encoder(settings), name.endswith("-mtl"))
    examples = [post.example for corpus in corpora for post in corpus.posts]
    train_examples = [post.example for corpus in corpora for post in corpus.train]
    all_passages = passages(examples, settings.clean) + passages(train_examples, settings.clean, learning=True)
    embedder = embedders.WordsAndLetters(settings, (word for passage in all_passages for word in passage.words))
    return bilstm.BilstmTagger(settings, types, embedder, name.endswith("-mtl"))


def ranker(name: str, settings: Settings, dev: Sequence[LinkExample], progress: Progress) -> Ranker:
    if name == "bert-lmd":
        from modelserver.experiments.bert_lmd import BertLmd

        return BertLmd(settings, dev, progress)
    from modelserver.experiments.rankers import GazetteerOrder, Hierarchy, Svm

    return {
        "gazetteer": GazetteerOrder(),
        "hierarchy": Hierarchy(by_population=False),
        "hierarchy-population": Hierarchy(by_population=True),
        "svm": Svm(),
        "default-ranker": LinearRanker(),
    }[name]


def repeatable(seed: int) -> AbstractContextManager[None]:
    from modelserver.experiments.encoders import repeatable

    return repeatable(seed)


def about_base(system: System, base: str) -> dict[str, Any]:
    """A model that is not the paper's own is a stand-in, whether or not it has been adapted since."""
    config = Path(base, "config.json")
    adapted_from = None
    if base and config.is_file():
        adapted_from = json.loads(config.read_bytes()).get("adapted_from")
    original = adapted_from or base
    # A hub name may be given without its owner.
    papers = system.papers + [name.partition("/")[2] for name in system.papers]
    return {"base": original, "adapted": bool(adapted_from), "stand_in": bool(papers) and original not in papers}
