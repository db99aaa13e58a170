"""What a query may mean, and how well a place answers it."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from modelserver.gazetteer.entries import Area, Entry, Hit, NameKind, Source, forms, prominence
from modelserver.gazetteer.toponyms import Toponym, all_names
from modelserver.text.names import TYPE_WORDS, core_words, name_key, spelled_out, stem

# Scores are in powers of ten of population, like `prominence`.
IN_COUNTRY = 2.5
IN_BBOX = 1.5
SPELLED_OTHERWISE = -0.5
WITHOUT_PREFIX = -1.5
WRONG_LEVEL = -4.0
BY_NAME_KIND = {NameKind.OWN: 0.0, NameKind.OTHER: -0.7, NameKind.CODE: -1.5}
# No prominence makes up for this step, so an exact name beats a longer name and any guess.
LONGER_NAME = -20.0
EXTRA_TYPE_WORD = LONGER_NAME + 3
TYPO = LONGER_NAME - 2
START_OF_NAME = LONGER_NAME - 3
PART_OF_QUERY = LONGER_NAME - 6
PER_WORD_OF_PART = 2
ONLINE_EXACT_AT_LEAST = 4
ONLINE_INEXACT = LONGER_NAME / 3

MAX_QUERY_WORDS = 12
MAX_QUALIFIER_WORDS = 3
MAX_QUALIFIER_PLACES = 3
MAX_PART_WORDS = 3
MIN_PREFIX_LENGTH = 3
TYPO_LENGTHS = range(4, 25)
TOWN_RADIUS_DEGREES = 0.2

# Conjunctions and prepositions that Arabic writes as part of the next word. Some of them swallow
# the article, which has to be put back.
_ARABIC_PREFIXES = {
    **dict.fromkeys(("و", "ب", "ل", "ف", "ك", "وب", "ول", "في "), ""),
    **dict.fromkeys(("لل", "ولل", "عال"), "ال"),
}
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنهويء")
# Words that people put beside a place's name. They are not looked up alone, because some name a
# place too: "floods" and Seoul are both سيول.
_CONTEXT_TEXT = (
    "north south east west northern southern eastern western central downtown greater new san santa saint"
    " flood floods fire storm hurricane strong relief street road river lake"
    " شمال جنوب شرق غرب وسط سيول أمطار غرق انفجار زلزال حريق عاصفة كورونا شارع طريق"
)
_CONTEXT_WORDS = set(core_words(name_key(_CONTEXT_TEXT)))
_NAME_ENDINGS = {"county", "co", "parish", "district", "township", "borough", "city", "island"}


class Scored(NamedTuple):
    score: float
    toponym: Toponym


class Matcher(NamedTuple):
    sources: Sequence[Source]
    area: Area
    limit: int  # how many hits each source is asked for at a time

    def find(self, query: str) -> list[Scored]:
        """Each way of reading the query is tried only if the better ways found too little."""
        key = query_key(query)
        if not key:
            return []
        found = self._exact(key)
        if not found or "," in query or "،" in query:
            found += self._qualified(key)
        has_exact_match = bool(found)
        if len(found) < self.limit:
            found += self._longer_names(key)
        if not has_exact_match or self._all_abroad(found):
            found += self._mistyped(key)
        if not has_exact_match:
            found += self._completions(key)
            found += self._parts(key)
        return found

    def score_online_results(self, query: str, toponyms: list[Toponym]) -> list[Scored]:
        """Nominatim reads whole addresses, so even its inexact results beat our guesses."""
        query_forms = forms(name_key(query))
        found = []
        for position, toponym in enumerate(toponyms):
            if any(query_forms & forms(key) for key in Entry(toponym).name_keys()):
                weight = max(prominence(toponym), ONLINE_EXACT_AT_LEAST)
            else:
                weight = ONLINE_INEXACT
            # Its own order breaks ties.
            found.append(Scored(weight - position / 100 + self._area_bonus(toponym), toponym))
        return found

    def _exact(self, key: str) -> list[Scored]:
        found = []
        for reading, penalty in _readings(key):
            levels_meant: set[str] = set()
            for word in spelled_out(reading):
                levels_meant.update(TYPE_WORDS.get(word, ()))
            for hit in self._with_forms(forms(reading)):
                fit = penalty + max(_name_fit(reading, name) + BY_NAME_KIND[kind] for name, kind in hit.keys)
                # `Mexico City` is not the country. But a type word may be part of the name itself,
                # as in `Prince Edward Island`.
                is_other_level = levels_meant and hit.toponym["level"] not in levels_meant
                if is_other_level and reading not in dict(hit.keys):
                    fit += WRONG_LEVEL
                found.append(self._scored(hit, fit))
        return found

    def _qualified(self, key: str, allow_nested: bool = True) -> list[Scored]:
        """A name and then a place that it lies in: `Rockport, TX`, or nested, `Rockport, TX, USA`."""
        for name, qualifier in _splits(key):
            containers = best_first(self._replace(limit=MAX_QUALIFIER_PLACES)._exact(qualifier))
            found = []
            for rank, (_, container) in enumerate(containers[:MAX_QUALIFIER_PLACES]):
                found += self._inside(container, name, allow_nested and rank == 0)
            if found:
                return found
        return []

    def _inside(self, container: Toponym, name: str, allow_nested: bool) -> list[Scored]:
        inner = self._replace(area=Area([container["country_code"]], _bbox(container)))
        matches = inner._exact(name)
        if not matches and allow_nested:
            matches = inner._qualified(name, allow_nested=False)
        found = []
        for score, toponym in matches:
            if _lies_in(toponym, container):
                # The container only helped to find it. Like every result, it is ranked by our area.
                found.append(Scored(score - inner._area_bonus(toponym) + self._area_bonus(toponym), toponym))
        return found

    def _longer_names(self, key: str) -> list[Scored]:
        words = spelled_out(key)
        found = []
        for source in self.sources:
            for hit in source.with_words(words, self.area, self.limit):
                found.append(self._scored(hit, LONGER_NAME))
        return found

    def _mistyped(self, key: str) -> list[Scored]:
        corrections = set()
        for form in forms(key):
            if len(form) in TYPO_LENGTHS:
                corrections |= _one_edit_from(form)
        return [self._scored(hit, TYPO + _best_kind(hit)) for hit in self._with_forms(corrections)]

    def _completions(self, key: str) -> list[Scored]:
        """Names that start with the query."""
        form = key.replace(" ", "")
        if len(form) < MIN_PREFIX_LENGTH:
            return []
        found = []
        for source in self.sources:
            for hit in source.with_prefix(form, self.area, self.limit):
                found.append(self._scored(hit, START_OF_NAME))
        return found

    def _parts(self, key: str) -> list[Scored]:
        """Names inside the query, as in `southern Greece` and `#سيول_جدة`."""
        found = []
        for length, parts in _word_runs(key):
            for hit in self._with_forms(parts):
                found.append(self._scored(hit, PART_OF_QUERY + PER_WORD_OF_PART * length + _best_kind(hit)))
        return found

    def _with_forms(self, wanted: Collection[str]) -> list[Hit]:
        hits = []
        for source in self.sources:
            hits += source.with_forms(wanted, self.area, self.limit)
        return hits

    def _scored(self, hit: Hit, fit: float) -> Scored:
        return Scored(fit + hit.weight + self._area_bonus(hit.toponym), hit.toponym)

    def _area_bonus(self, toponym: Toponym) -> float:
        bonus = 0.0
        if toponym["country_code"] in self.area.countries:
            bonus += IN_COUNTRY
        if self.area.holds(toponym):
            bonus += IN_BBOX
        return bonus

    def _all_abroad(self, found: list[Scored]) -> bool:
        """Whether each is a place inside a foreign country, which hints at a mistyped local name."""
        if not self.area.countries:
            return False
        for _, toponym in found:
            if toponym["country_code"] in self.area.countries:
                return False
            if toponym["level"] in ("continent", "region", "country"):
                return False
        return True


def best_first(found: list[Scored]) -> list[Scored]:
    return sorted(found, key=lambda match: (-match.score, match.toponym["id"]))


def query_key(query: str) -> str:
    return " ".join(name_key(query).split()[:MAX_QUERY_WORDS])


def likely_forms(key: str) -> set[str]:
    """The forms that `Matcher.find` is likely to ask for, so that a slow source can read them at once."""
    names = [key]
    for name, qualifier in _splits(key):
        names += [name, qualifier]
    likely = set()
    for name in names:
        for reading, _ in _readings(name):
            likely |= forms(reading)
    for _, parts in _word_runs(key):
        likely |= parts
    return likely


def _readings(key: str) -> Iterator[tuple[str, float]]:
    """The key itself, and the key without each Arabic prefix that it may have, with their penalties."""
    yield key, 0.0
    for prefix, article in _ARABIC_PREFIXES.items():
        if key.startswith(prefix) and len(key) > len(prefix) + 1:
            yield article + key.removeprefix(prefix), WITHOUT_PREFIX


def _splits(key: str) -> Iterator[tuple[str, str]]:
    """Each way to cut the key into a name and the place that it lies in, the likeliest first."""
    words = key.split()
    cuts = range(max(1, len(words) - MAX_QUALIFIER_WORDS), len(words))
    # In `Victoria County, Texas` the type word ends the name, so the cut before it is tried last.
    for cut in sorted(cuts, key=lambda cut: words[cut] in _NAME_ENDINGS):
        yield " ".join(words[:cut]), " ".join(words[cut:])


def _word_runs(key: str) -> Iterator[tuple[int, set[str]]]:
    """For each length short of the whole key, longest first, the forms of that many words in a row."""
    words = core_words(key)
    for length in range(min(len(words) - 1, MAX_PART_WORDS), 0, -1):
        runs = {"".join(words[start : start + length]) for start in range(len(words) - length + 1)}
        yield length, {run for run in runs - _CONTEXT_WORDS if len(run) > 1}


def _one_edit_from(form: str) -> set[str]:
    """Looking these up takes the same time in a gazetteer of any size, and needs no index of its own."""
    letters: Collection[str] = set(form)
    for alphabet in _ALPHABETS:
        if form[0] in alphabet:
            letters = alphabet
    edits = set()
    for cut in range(len(form) + 1):
        left = form[:cut]
        right = form[cut:]
        after_next = right[1:]
        edits.add(left + after_next)  # a letter deleted
        for letter in letters:
            edits.add(left + letter + right)  # inserted
            edits.add(left + letter + after_next)  # replaced
        if after_next:
            edits.add(left + right[1] + right[0] + right[2:])  # two letters swapped
    return edits - {form}


def _lies_in(inner: Toponym, outer: Toponym) -> bool:
    if inner["country_code"] != outer["country_code"] or inner["id"] == outer["id"]:
        return False
    level = outer["level"]
    address = inner["address"]
    if level == "country":
        return True
    if level == "state" and "state_code" in address and "state_code" in outer["address"]:
        return address["state_code"] == outer["address"]["state_code"]
    if level in address and level != inner["level"]:
        outer_stems = {stem(name_key(name)) for name in all_names(outer)}
        return stem(name_key(address[level])) in outer_stems
    return Area(bbox=_bbox(outer)).holds(inner)


def _bbox(place: Toponym) -> list[float]:
    """Its own, or else a box of a town's size around it."""
    if bbox := place.get("bbox"):
        return bbox
    radius = TOWN_RADIUS_DEGREES
    return [place["lon"] - radius, place["lat"] - radius, place["lon"] + radius, place["lat"] + radius]


def _name_fit(key: str, name: str) -> float:
    """The penalty for the difference between a query's key and a name that shares a form with it."""
    if key.replace(" ", "") == name.replace(" ", ""):
        return 0.0
    # `Kansas City` is a longer name than `Kansas`, although they are filed together.
    if _has_type_word(name) and not _has_type_word(key):
        return EXTRA_TYPE_WORD
    return SPELLED_OTHERWISE


def _has_type_word(key: str) -> bool:
    return any(word in TYPE_WORDS for word in spelled_out(key))


def _best_kind(hit: Hit) -> float:
    return max(BY_NAME_KIND[kind] for _, kind in hit.keys)
