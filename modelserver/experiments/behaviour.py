"""Behaviour tests (Ribeiro et al. 2020) as Khanal et al. made them, by swapping the test split's own mentions."""

import random
from collections.abc import Sequence
from typing import Any

from modelserver.evaluation.span_scores import Posts, span_score
from modelserver.experiments.scoring import Figures, score_figures
from modelserver.tagging.tagger import Example, Tagger
from modelserver.text.spans import Span

ERRORS_SHOWN = 5
DRAWS = 10  # tries at finding a different name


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
    mentions: set[tuple[str, str]] = set()
    for example in examples:
        mentions.update((example.text[start:end], code) for start, end, code in example.spans)
    replacements = {}
    for code in {code for _, code in mentions}:
        replacements[code] = sorted((name, other) for name, other in mentions if (other == code) == same_type)
    changed = []
    for example in examples:
        text = ""
        spans = []
        copied_to = 0
        for start, end, code in example.spans:
            name, new_code = _draw_other(example.text[start:end], code, replacements[code], rng)
            text += example.text[copied_to:start] + name
            spans.append(Span(len(text) - len(name), len(text), new_code))
            copied_to = end
        changed.append(Example(text + example.text[copied_to:], spans, example.event))
    return changed


def _draw_other(name: str, code: str, choices: list[tuple[str, str]], rng: random.Random) -> tuple[str, str]:
    for other_name, other_code in rng.sample(choices, min(len(choices), DRAWS)):
        if other_name.casefold() != name.casefold():
            return other_name, other_code
    return name, code


def outcome(examples: Sequence[Example], found: Posts) -> Figures:
    errors: list[dict[str, Any]] = []
    for example, found_spans in zip(examples, found, strict=True):
        missed = set(example.spans) - set(found_spans)
        wrong = set(found_spans) - set(example.spans)
        if (missed or wrong) and len(errors) < ERRORS_SHOWN:
            text = example.text
            errors.append({"text": text, "missed": _as_json(text, missed), "wrong": _as_json(text, wrong)})
    score = span_score([example.spans for example in examples], found)
    return score_figures(score) | {"errors": errors}


def _as_json(text: str, spans: set[Span]) -> list[dict[str, Any]]:
    return [{"text": text[start:end], "type": code} for start, end, code in sorted(spans)]
