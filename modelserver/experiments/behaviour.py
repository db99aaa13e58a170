"""Behaviour tests (Ribeiro et al. 2020) as Khanal et al. made them, by swapping the test split's own mentions."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import Any

from modelserver.evaluation.span_scores import Posts, span_score
from modelserver.experiments.scoring import Figures, three_figures
from modelserver.tagging.tagger import Example, Tagger
from modelserver.text.spans import Span

ERRORS_SHOWN, DRAWS = 5, 10


def behaviour(tagger: Tagger, test: Sequence[Example], found: Posts, seed: int) -> dict[str, Figures]:
    """`found` are the tagger's spans on the test split as it is."""
    results = {"mft": outcome(test, found)}
    for name, same_type in (("inv", True), ("dir", False)):
        changed = swapped(test, same_type, random.Random(seed))
        if changed != list(test):
            results[name] = outcome(changed, tagger.tag(changed))
    return results


def swapped(examples: Sequence[Example], same_type: bool, rng: random.Random) -> list[Example]:
    """Each mention becomes another, with the other's type. One that has no other to become stays."""
    names = sorted({(example.text[start:end], code) for example in examples for start, end, code in example.spans})
    pools = {own: [it for it in names if (it[1] == own) == same_type] for own in {code for _, code in names}}
    changed = []
    for example in examples:
        text, spans, done = "", [], 0
        for start, end, code in example.spans:
            old = example.text[start:end]
            drawn = rng.sample(pools[code], min(len(pools[code]), DRAWS))
            name, code = next((it for it in drawn if it[0].casefold() != old.casefold()), (old, code))
            text += example.text[done:start] + name
            spans.append(Span(len(text) - len(name), len(text), code))
            done = end
        changed.append(Example(text + example.text[done:], spans, example.event))
    return changed


def outcome(examples: Sequence[Example], found: Posts) -> Figures:
    def shown(text: str, spans: set[Span]) -> list[dict[str, Any]]:
        return [{"text": text[start:end], "type": code} for start, end, code in sorted(spans)]

    errors = (
        {"text": it.text, "missed": shown(it.text, {*it.spans} - {*own}), "wrong": shown(it.text, {*own} - {*it.spans})}
        for it, own in zip(examples, found, strict=True)
        if set(it.spans) != set(own)
    )
    score = span_score([example.spans for example in examples], found)
    return three_figures(score) | {"errors": list(islice(errors, ERRORS_SHOWN))}
