"""Fits the weights that a project starts with to IDRISI's train split, and rewrites their files in modelserver."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from benchmarks.learning_setup import Data

# isort: split
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from annotator.learning.ranker_training import Replay, latest_links
from annotator.projects.models import Project
from modelserver.linking.candidates import LinkExample
from modelserver.linking.ranker import PRIOR_FILE, LinearRanker
from modelserver.tagging import gazetteer_tagger
from modelserver.tagging.base_models import DEFAULT_BASES, find_base
from modelserver.tagging.gazetteer_matches import word_key
from modelserver.tagging.gazetteer_tagger import Features, Offsets
from modelserver.tagging.tagger import Example

# Where fitting starts. IDRISI has no map areas and no unresolvable names.
STARTING_WEIGHTS = {
    "bias": -3.5,
    "first": 0.5,
    "early": 1.5,
    "same stem": 1.5,
    "any name": 1,
    "level fits": 1.5,
    "level away": -0.3,
    "size": 0.5,
    "country or more": 3,
    "state": 2,
    "county": 1,
    "in country": 1,
    "abroad": -1,
    "in area": 1.5,
    "share unresolved": -6,
    "near a neighbour": 2.5,
    "near the usual": 2.5,
    "share of links": 6,
    "linked": 2,
    "linked elsewhere": 1.5,
    "fine type": -1.5,
    "around its town": -1.5,
    "linked as a like name": 3,
    "linked as a very like name": 2,
    "level said": 2,
}


def fit_logistic(candidates: Iterable[tuple[Example, dict[Offsets, Features]]], damping: float = 0) -> Features:
    """With a `damping` of a half, a name counts by the root of how often it comes up in its event."""
    rows = []
    is_mention = []
    names = []
    for example, by_offsets in candidates:
        for (start, end), features in by_offsets.items():
            rows.append({name: float(value) for name, value in features.items()})
            names.append((example.event, word_key(example.text[start:end])))
            # IDRISI's spans hold an attached preposition, which ours leave out.
            slack = 2 if "attached" in features else 0
            is_mention.append(any(span.end == end and 0 <= start - span.start <= slack for span in example.spans))
    vectorizer = DictVectorizer()
    counts = Counter(names)
    weights = np.array([counts[name] ** -damping for name in names])
    model = LogisticRegression(fit_intercept=False, max_iter=500)
    model.fit(vectorizer.fit_transform(rows), is_mention, sample_weight=weights / weights.mean())
    return dict(zip(vectorizer.feature_names_, model.coef_[0], strict=True))


def without_countries(examples: list[Example]) -> list[Example]:
    changed = []
    for example in examples:
        matches = [match._replace(local=None) for match in example.matches]
        changed.append(example._replace(matches=matches))
    return changed


def train_examples(data: Data, lang: str) -> list[Example]:
    return [example for event in data.events(lang) for example in data.examples(event, "train")]


def save(weights: dict[str, float], file: Path) -> None:
    rounded = {name: round(weight, 1) for name, weight in sorted(weights.items()) if abs(weight) > 0.05}
    file.write_text(json.dumps(rounded, indent=2) + "\n")
    print(f"Wrote {len(rounded)} weights to {file}")


def tagger(data: Data) -> None:
    from modelserver.tagging.transformer import TransformerTagger

    english = train_examples(data, "en")
    both = english[::2] + train_examples(data, "ar")
    examples = both + without_countries(both[::2])
    # Undamped, a few events' commonest words set the weights, which then suit no other Arabic event.
    alone = fit_logistic(zip(examples, map(gazetteer_tagger.span_features, examples), strict=True), damping=0.5)
    save(alone, gazetteer_tagger.ALONE_FILE)

    # The score from these weights is itself a feature of the second model.
    gazetteer_tagger.ALONE = alone
    sample = english[1::5]
    ner = TransformerTagger(find_base(DEFAULT_BASES["en"]).folder).predict(sample)
    examples = sample + without_countries(sample)
    features = map(gazetteer_tagger.span_features_with_ner, examples, ner + ner)
    save(fit_logistic(zip(examples, features, strict=True)), gazetteer_tagger.WITH_NER_FILE)


def ranker(data: Data) -> None:
    data.linked = True
    data.create_project("priors", data.events("en") + data.events("ar"), "gold", "--control-share", 0)
    project = Project.objects.get(slug="priors")
    links = latest_links(project, "pool", 10**6)
    # Each name of each event is also seen as it would be with no links, with and without the event's countries.
    distinct = list({(link.mention.event_id, link.mention.key, link.toponym_id): link for link in links}.values())
    replay = Replay(project)
    examples = [replay.example(link) for link in distinct]
    examples += [replay.example(link, remember=True) for link in links]
    project.events.update(countries=[])
    replay_without_countries = Replay(project)
    examples += [replay_without_countries.example(link) for link in distinct]
    fitted = LinearRanker(STARTING_WEIGHTS, l2=30)
    fitted.fit([example for example in examples if not links_town_to_area(example)])
    save(fitted.weights, PRIOR_FILE)


def links_town_to_area(example: LinkExample) -> bool:
    """IDRISI often links a town to the province of the same name, a habit that other projects should not start with."""
    return bool(example.gold and "city" in example.levels and example.gold["level"] in ("state", "county"))


if __name__ == "__main__":
    chosen = Data(__doc__, only={"choices": ["tagger", "ranker"]})
    for part in (tagger, ranker):
        if chosen.args.only in (None, part.__name__):
            part(chosen)
