"""Ordering the toponyms that a mention may mean."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

import regex
from rapidfuzz.fuzz import ratio

from modelserver.gazetteer.toponyms import LEVELS, SOVEREIGN, Toponym, distance_km
from modelserver.linking.candidates import Candidate, LinkExample
from modelserver.tagging.gazetteer_matches import word_key
from modelserver.text.names import TYPE_WORDS, stem

Features = dict[str, float]
_SAID_BEFORE = regex.compile(r"\b(?|[وبل]?(\p{Arabic}+)|(\w+) of) #?\Z")
_SAID_AFTER = regex.compile(r"(?|(?:(?:,| and| &) #?\p{Lu}\w+)+ (\w+s)| ([A-Za-z]+))\b")
_PLURAL = regex.compile(r"(?:ies|s)\Z")


class Ranker(ABC):
    @abstractmethod
    def fit(self, examples: Sequence[LinkExample]) -> None: ...

    @abstractmethod
    def scores(self, example: LinkExample) -> list[float]:
        """One for each candidate. Above zero, it is likelier than "none of these". Never looks at the gold."""

    def rank(self, example: LinkExample) -> list[tuple[Toponym, float]]:
        scored = zip((candidate.toponym for candidate in example.candidates), self.scores(example), strict=True)
        return sorted(scored, key=lambda pair: -pair[1])


# `python -m benchmarks.learning_priors` fits these to IDRISI's train split.
PRIOR_FILE = Path(__file__).parent / "weights" / "ranker_prior.json"
PRIOR: Features = json.loads(PRIOR_FILE.read_bytes())


class LinearRanker(Ranker):
    """A softmax over the candidates and "none of these". Fitting moves from the prior as far as the links warrant."""

    def __init__(self, weights: Mapping[str, float] = PRIOR, firmness: float = 3.0) -> None:
        self.weights, self.firmness = dict(weights), firmness

    def scores(self, example: LinkExample) -> list[float]:
        return [sum(self.weights.get(name, 0.0) * value for name, value in row.items()) for row in features(example)]

    def fit(self, examples: Sequence[LinkExample]) -> None:
        # Imported here, as the web process only ever scores.
        import numpy as np
        from scipy.optimize import minimize

        tables = [(features(example), example.answer) for example in examples if example.candidates]
        if not tables:
            return
        names = list(tables[0][0][0])
        values = np.array([[row[name] for name in names] for rows, _ in tables for row in rows], float)
        right = np.array([n == answer for rows, answer in tables for n in range(len(rows))], float)
        owner = np.repeat(np.arange(len(tables)), [len(rows) for rows, _ in tables])
        prior = np.array([self.weights.get(name, 0.0) for name in names])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores, moved = values @ weights, weights - prior
            odds = np.exp(np.minimum(scores, 50))
            totals = 1 + np.bincount(owner, odds)
            slope = values.T @ (odds / totals[owner] - right) + self.firmness * moved
            return np.log(totals).sum() - scores @ right + self.firmness * moved @ moved / 2, slope

        fitted = minimize(loss, prior, jac=True, method="L-BFGS-B").x
        self.weights = {name: round(float(weight), 3) for name, weight in zip(names, fitted, strict=True)}


def features(example: LinkExample) -> list[Features]:
    key = word_key(example.text[example.start : example.end])
    links = example.unresolved + sum(candidate.links for candidate in example.candidates)
    of_mention = {
        "bias": 1.0,
        "fine type": bool(example.levels) and set(example.levels) <= {"street", "poi", "neighborhood"},
        "share unresolved": example.unresolved / (links + 0.5),
    }
    places = [candidate.toponym for candidate in example.candidates]
    said = levels_said(example.text, example.start, example.end)
    bare = "city" in example.levels and not said
    towns = [place for place in places if bare and place["level"] == "city"]
    rows = []
    for candidate in example.candidates:
        place = candidate.toponym
        around_its_town = place["level"] in ("state", "county") and any(_near(town, place) for town in towns)
        likeness = candidate.likeness
        if likeness and _has_fitter_namesake(key, place, places, example.levels):
            likeness = 0.0
        row = of_mention | _of_name(key, place) | _of_kind(example, place) | _of_setting(example, candidate)
        row |= {
            "around its town": around_its_town,
            "level said": place["level"] in said,
            "first": candidate.position == 0,
            "early": 0 if candidate.position is None else 1 / (1 + candidate.position),
            "linked": candidate.links > 0,
            "share of links": candidate.links / (links + 0.5),
            "linked as a like name": likeness > 0,
            "linked as a very like name": likeness > 0.9,
            "linked elsewhere": candidate.links_elsewhere > 0 and not links,
        }
        rows.append(row)
    return rows


def _has_fitter_namesake(key: str, place: Toponym, places: Sequence[Toponym], levels: Sequence[str]) -> bool:
    """What `Victoria` was linked to says nothing of `Victoria County`, nor the other way round."""
    in_name = {level for word in key.split() for level in TYPE_WORDS.get(word, ())}
    if in_name:
        namesakes = (other for other in places if stem(word_key(other["name"])) == stem(key))
        return place["level"] not in in_name and any(other["level"] in in_name for other in namesakes)
    if word_key(place["name"]) == key:
        return False
    namesakes = (other for other in places if word_key(other["name"]) == key and other["level"] in levels)
    return any(other["level"] != place["level"] and _near(other, place) for other in namesakes)


def levels_said(text: str, start: int, end: int) -> set[str]:
    """What the words in and beside a name say that it is: `Tete` in `Sofala, Tete and Manica provinces`."""
    beside = (_SAID_BEFORE.search(text, max(0, start - 30), start), _SAID_AFTER.match(text, end))
    words = word_key(" ".join([text[start:end], *(found[1] for found in beside if found)])).split()
    singular = (_PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word) for word in words)
    return {level for word in singular for level in TYPE_WORDS.get(word, ())}


def _of_name(key: str, place: Toponym) -> Features:
    own, core = word_key(place["name"]), stem(key)
    names = [own, *map(word_key, place.get("names", ()))]
    return {
        "own name": key.replace(" ", "") == own.replace(" ", ""),
        "any name": key.replace(" ", "") in (name.replace(" ", "") for name in names),
        "same stem": core in map(stem, names),
        "likeness": max(ratio(core, stem(name)) for name in names[:3]) / 100,
    }


def _of_kind(example: LinkExample, place: Toponym) -> Features:
    level = place["level"]
    away = min((abs(LEVELS.index(level) - LEVELS.index(own)) for own in example.levels), default=0)
    return {
        "level fits": level in example.levels,
        "level away": min(away, 4),
        # Gazetteers differ in whether they know a state's or a county's.
        "size": (level not in LEVELS[:5]) * (math.log10(max(place.get("population", 0), 1000)) - 3),
        "country or more": level in LEVELS[:3],
        "state": level == "state",
        "county": level == "county",
    }


def _of_setting(example: LinkExample, candidate: Candidate) -> Features:
    place = candidate.toponym
    country, narrow = place["country_code"], place["level"] not in LEVELS[:3]
    around = [other for other in example.neighbours if narrow and other["id"] != place["id"]]
    usual = [(other, share) for other, share in example.usual if narrow and other["id"] != place["id"]]
    at_home = country in example.countries or SOVEREIGN.get(country) in example.countries
    return {
        "in country": at_home,
        "abroad": narrow and bool(example.countries) and not at_home,
        "in area": candidate.in_area,
        "neighbour's country": any(other["country_code"] == country for other in around),
        "near a neighbour": any(_near(place, other) for other in around),
        "usual country": math.sqrt(sum(share for other, share in usual if other["country_code"] == country)),
        "near the usual": math.sqrt(sum(share for other, share in usual if _near(place, other))),
    }


def _near(a: Toponym, b: Toponym) -> bool:
    if b["level"] in LEVELS[:3] or a["country_code"] != b["country_code"]:
        return False
    state = a["address"].get("state_code")
    return (bool(state) and state == b["address"].get("state_code")) or distance_km(a, b) < 100
