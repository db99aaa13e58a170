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
from modelserver.linking.ranker import PRIOR_FILE, LinearRanker
from modelserver.tagging import gazetteer_tagger
from modelserver.tagging.base_models import DEFAULT_BASES, find_base
from modelserver.tagging.gazetteer_matches import word_key
from modelserver.tagging.tagger import Example

# Where fitting starts. IDRISI has no map areas and no unresolvable names.
EXPECTED = {
    "bias": -3.5, "first": 0.5, "early": 1.5, "same stem": 1.5, "any name": 1, "level fits": 1.5, "level away": -0.3,
    "size": 0.5, "country or more": 3, "state": 2, "county": 1, "in country": 1, "abroad": -1, "in area": 1.5,
    "share unresolved": -6, "near a neighbour": 2.5, "near the usual": 2.5, "share of links": 6, "linked": 2,
    "linked elsewhere": 1.5, "fine type": -1.5, "around its town": -1.5, "linked as a like name": 3,
    "linked as a very like name": 2, "level said": 2,
}  # fmt: skip


def fit_logistic(
    found: Iterable[tuple[Example, dict[gazetteer_tagger.Offsets, gazetteer_tagger.Features]]], damping: float = 0
) -> gazetteer_tagger.Features:
    """With a `damping` of a half, a name counts by the root of how often it comes up in its event."""
    rows, right, names = [], [], []
    for example, stretches in found:
        for (start, end), clues in stretches.items():
            rows.append({name: float(value) for name, value in clues.items()})
            names.append((example.event, word_key(example.text[start:end])))
            # IDRISI's spans hold an attached preposition, which ours leave out.
            slack = 2 * ("attached" in clues)
            right.append(any(span.end == end and 0 <= start - span.start <= slack for span in example.spans))
    columns, counts = DictVectorizer(), Counter(names)
    weights = np.array([counts[name] ** -damping for name in names])
    model = LogisticRegression(fit_intercept=False, max_iter=500)
    model.fit(columns.fit_transform(rows), right, sample_weight=weights / weights.mean())
    return dict(zip(columns.feature_names_, model.coef_[0], strict=True))


def without_countries(examples: list[Example]) -> list[Example]:
    return [example._replace(matches=[it._replace(local=None) for it in example.matches]) for example in examples]


def save(weights: dict[str, float], file: Path) -> None:
    rounded = {name: round(weight, 1) for name, weight in sorted(weights.items()) if abs(weight) > 0.05}
    file.write_text(json.dumps(rounded, indent=2) + "\n")
    print(f"Wrote {len(rounded)} weights to {file}")


def tagger(data: Data) -> None:
    from modelserver.tagging.transformer import TransformerTagger

    english, arabic = (
        [it for event in data.events(lang) for it in data.examples(event, "train")] for lang in ("en", "ar")
    )
    both = english[::2] + arabic
    # Undamped, a few events' commonest words set the weights, which then suit no other Arabic event.
    gazetteer_tagger.ALONE = fit_logistic(
        ((it, gazetteer_tagger.span_features(it)) for it in both + without_countries(both[::2])), damping=0.5
    )
    save(gazetteer_tagger.ALONE, gazetteer_tagger.ALONE_FILE)
    read = english[1::5]
    guesses = TransformerTagger(find_base(DEFAULT_BASES["en"]).folder).predict(read)
    pairs = zip(read + without_countries(read), guesses * 2, strict=True)
    with_ner = fit_logistic((example, gazetteer_tagger.span_features_with_ner(example, ner)) for example, ner in pairs)
    save(with_ner, gazetteer_tagger.WITH_NER_FILE)


def ranker(data: Data) -> None:
    data.linked = True
    data.create_project("priors", data.events("en") + data.events("ar"), "gold", "--control-share", 0)
    project = Project.objects.get(slug="priors")
    links, replay = latest_links(project, "pool", 10**6), Replay(project)
    # Each name of each event also as it would be met with no links, with and without the event's countries.
    once = list({(link.mention.event_id, link.mention.key, link.toponym_id): link for link in links}.values())
    examples = [replay.example(link) for link in once]
    examples += [replay.example(link, remember=True) for link in links]
    project.events.update(countries=[])
    nowhere = Replay(project)
    fitted = LinearRanker(EXPECTED, l2=30)
    examples += [nowhere.example(link) for link in once]
    # IDRISI often links a town to the province of the same name, a habit that other projects should not start with.
    fitted.fit(
        [it for it in examples if not (it.gold and "city" in it.levels and it.gold["level"] in ("state", "county"))]
    )
    save(fitted.weights, PRIOR_FILE)


if __name__ == "__main__":
    chosen = Data(__doc__, only={"choices": ["tagger", "ranker"]})
    for part in (tagger, ranker):
        if chosen.args.only in (None, part.__name__):
            part(chosen)
