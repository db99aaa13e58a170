"""What the loop saves people: labels needed for the same F1, and actions a post. Gold answers stand in for theirs.

It runs the quick learner, the sampling and, unless --no-weights, the pretrained model. No transformer is tuned.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean

from benchmarks.learning_setup import PLACE_TYPES, Data

# isort: split
from annotator.learning.ordering import CONSIDERED
from annotator.learning.project_transformer import base_names
from modelserver.evaluation.span_scores import span_score
from modelserver.tagging.active_learning import least_confidence, most_informative
from modelserver.tagging.base_models import find_base
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import Ensemble
from modelserver.tagging.gazetteer_matches import match_in, word_key
from modelserver.tagging.tagger import Example, Prediction, best_spans
from modelserver.tagging.type_priors import likely_types
from modelserver.text.spans import Span

RANDOM_LABELS = 500  # whose F1 is the goal
FIRST = 3  # posts, labelled before there is a model
STEP = 20  # labels between two points of a curve
SEEDS = (0, 1, 2)
CONTROL = 0.1  # share of the posts
DEV = 0.05


class Simulation:
    def __init__(self, data: Data, lang: str, event: str) -> None:
        self.pool = data.examples(event, "train")
        self.dev = data.examples(event, "dev")
        self.pretrained: dict[str, list[Prediction]] = {}
        if not data.args.no_weights and (base := find_base(base_names(lang))).finds_places:
            from modelserver.tagging.transformer import TransformerTagger

            examples = self.pool + self.dev
            predictions = TransformerTagger(base.folder).predict(examples)
            self.pretrained = dict(zip((example.text for example in examples), predictions, strict=True))

    def predict(self, quick: CrfTagger, examples: Sequence[Example]) -> list[list[Prediction]]:
        return Ensemble(quick).predict(examples, [self.pretrained.get(example.text) for example in examples])

    def f1(self, quick: CrfTagger) -> float:
        found = [best_spans(predictions) for predictions in self.predict(quick, self.dev)]
        return span_score([example.spans for example in self.dev], found).f1

    def curve(self, seed: int, strategy: str, until: int) -> Iterator[float]:
        """The F1 after each STEP labels. The first few are random, as there is no model yet to choose them."""
        rest = random.Random(seed).sample(self.pool, len(self.pool))
        labelled = rest[:FIRST]
        rest = rest[FIRST:]
        quick = fitted(labelled)
        for labels in range(STEP, until + 1, STEP):
            considered = rest[:CONSIDERED]
            picks = STRATEGIES[strategy](considered, self.predict(quick, considered), labels - len(labelled))
            labelled += [rest[index] for index in picks]
            rest = [example for index, example in enumerate(rest) if index not in picks]
            quick = fitted(labelled)
            yield self.f1(quick)

    def actions(self) -> Counter[str]:
        """Every post once, from no labels. Control posts get no help, and they and dev posts are not learned from."""
        rng = random.Random(0)
        counts = Counter[str]()
        quick = CrfTagger(PLACE_TYPES)
        learned: list[Example] = []
        due = FIRST
        given: dict[str, Counter[str]] = {}
        for example in rng.sample(self.pool, len(self.pool)):
            draw = rng.random()
            names = {span: word_key(example.text[span.start : span.end]) for span in example.spans}
            likely = {span: likeliest(example, span, given.get(name)) for span, name in names.items()}
            suggested = best_spans(self.predict(quick, [example])[0])
            helped = actions(example.spans, suggested, likely)
            counts.update(posts=1, unaided=actions(example.spans, [], {}), aided=helped)
            counts.update(default=helped if draw >= CONTROL else actions(example.spans, [], {}))
            if draw >= CONTROL + DEV:
                learned.append(example)
                for span, name in names.items():
                    given.setdefault(name, Counter())[span.type] += 1
            if len(learned) >= due:  # Less often than the product retrains, to save time.
                quick = fitted(learned)
                due = len(learned) + max(3, len(learned) // 5)
        return counts


def least_confident(examples: Sequence[Example], predictions: Sequence[Sequence[Prediction]], count: int) -> list[int]:
    return sorted(range(len(examples)), key=lambda index: -least_confidence(examples[index], predictions[index]))[
        :count
    ]


STRATEGIES = {"least confidence": least_confident, "Toponymist": most_informative}


def fitted(examples: Sequence[Example]) -> CrfTagger:
    quick = CrfTagger(PLACE_TYPES)
    quick.fit(examples)
    return quick


def likeliest(example: Example, span: Span, given: Counter[str] | None) -> str:
    probabilities = given or likely_types(
        word_key(example.text[span.start : span.end]), match_in(example, *span[:2]), PLACE_TYPES
    )
    return max(probabilities, key=probabilities.__getitem__)


def actions(gold: Sequence[Span], suggested: Sequence[Span], likely: dict[Span, str]) -> int:
    """As on the labelling page: one to submit, and one to remove a mark unless a new one takes its place.

    A new mark takes one, and another unless its type comes right. Retyping takes two, or one for a post's only mark.
    """
    there = {span[:2]: span.type for span in suggested}
    removed = sum(not any(map(span.overlaps, gold)) for span in suggested)
    retyped = sum(there[span[:2]] != span.type for span in gold if span[:2] in there)
    made = sum(1 + (likely.get(span) != span.type) for span in gold if span[:2] not in there)
    return 1 + removed + retyped * (1 if len(suggested) == 1 else 2) + made


def labels_needed(simulations: Sequence[Simulation], until: int) -> None:
    """Curves are averaged over the events and seeds before they are read, since any one of them is noisy."""
    runs = [(simulation, seed) for simulation in simulations if len(simulation.pool) > RANDOM_LABELS for seed in SEEDS]
    if not runs:
        return
    random_scores = []
    for simulation, seed in runs:
        labelled = random.Random(seed).sample(simulation.pool, RANDOM_LABELS)
        random_scores.append(simulation.f1(fitted(labelled)))
    goal = mean(random_scores)
    print(f"  F1 of {RANDOM_LABELS} random labels: {goal:.3f}, over {len(runs)} runs")
    for strategy in STRATEGIES:
        curve = []
        for scores in zip(*(simulation.curve(seed, strategy, until) for simulation, seed in runs), strict=True):
            curve.append(mean(scores))
            if curve[-1] >= goal:
                break
        needed = f"{STEP * len(curve)} labels" if curve[-1] >= goal else f"not within {until} labels"
        print(f"  {strategy}: {needed}. Every {STEP}:", *(f"{f1:.3f}" for f1 in curve), flush=True)


if __name__ == "__main__":
    flags = {"only": {"choices": ["labels", "actions"]}, "no_weights": {"action": "store_true"}}
    chosen = Data(__doc__, until={"type": int, "default": 300}, **flags)
    for language in chosen.languages:
        print(language, *chosen.events(language))
        simulated = [Simulation(chosen, language, event) for event in chosen.events(language)]
        if chosen.args.only != "labels":
            total = sum((simulation.actions() for simulation in simulated), Counter[str]())
            for part, words in (
                ("unaided", "no suggestions"),
                ("default", "Toponymist"),
                ("aided", "with no control posts"),
            ):
                print(f"  actions a post, {words}: {total[part] / total['posts']:.2f}", flush=True)
        if chosen.args.only != "actions":
            labels_needed(simulated, chosen.args.until)
