"""What a query may mean, and how well a place answers it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from modelserver.gazetteer.entries import Area, Entry, Hit, Kind, Source, forms, prominence
from modelserver.gazetteer.toponyms import LEVELS, Toponym
from modelserver.text.names import TYPE_WORDS, core_words, name_key, spelled_out, stem

# Scores are in powers of ten of population, like `prominence`.
IN_COUNTRY, IN_AREA = 2.5, 1.5
SPELLED_OTHERWISE, WITHOUT_PREFIX, WRONG_LEVEL = -0.5, -1.5, -4.0
BY_KIND = {Kind.OWN: 0.0, Kind.OTHER: -0.7, Kind.CODE: -1.5}
# No prominence makes up for this step: an exact name beats a longer one, and any guess.
LONGER = -20.0

# Conjunctions and prepositions that Arabic writes as part of the next word, and what they may have swallowed.
_PREFIXES = {
    "و": "", "ب": "", "ل": "", "ف": "", "ك": "", "وب": "", "ول": "", "لل": "ال", "ولل": "ال", "عال": "ال", "في ": "",
}  # fmt: skip
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنهويء")
# What people put beside a place's name. Some name a place too: floods and Seoul are both سيول.
_BESIDE = set(
    core_words(
        name_key(
            "north south east west northern southern eastern western central downtown greater new san santa saint"
            " flood floods fire storm hurricane strong relief street road river lake"
            " شمال جنوب شرق غرب وسط سيول أمطار غرق انفجار زلزال حريق عاصفة كورونا شارع طريق"
        )
    )
)
_AFTER_A_NAME = {"county", "co", "parish", "district", "township", "borough", "city", "island"}
MOST_WORDS, LONGEST_TYPO = 12, 24


class Scored(NamedTuple):
    score: float
    toponym: Toponym


class Matcher(NamedTuple):
    sources: Sequence[Source]
    area: Area
    most: int

    def find(self, query: str) -> list[Scored]:
        """Each way of reading the query is tried only while the better ones have left room."""
        key = query_key(query)
        if not key:
            return []
        found = self.exact(key)
        if not found or "," in query or "،" in query:
            found += self.qualified(key)
        named = bool(found)
        if len(found) < self.most:
            words = spelled_out(key)
            found += [self.scored(hit, LONGER) for s in self.sources for hit in s.holding(words, self.area, self.most)]
        if not named or (self.area.countries and not any(self.local(it.toponym) for it in found)):
            found += self.mistyped(key)
        if not named:
            found += self.partial(key)
        return found

    def exact(self, key: str) -> list[Scored]:
        found = []
        for reading, penalty in readings(key):
            meant = {level for word in spelled_out(reading) for level in TYPE_WORDS.get(word, ())}
            for source in self.sources:
                for hit in source.spelled(forms(reading), self.area, self.most):
                    fit = max(_fit(reading, name) + BY_KIND[kind] for name, kind in hit.keys)
                    # `Mexico City` is not the country, but a type word may be part of a name: `Prince Edward Island`.
                    wrong = bool(meant) and hit.toponym["level"] not in meant and reading not in dict(hit.keys)
                    found.append(self.scored(hit, penalty + fit + WRONG_LEVEL * wrong))
        return found

    def qualified(self, key: str, again: bool = True) -> list[Scored]:
        """`Rockport, TX`: a name, and then a place that it lies in, and perhaps one that that lies in."""
        words = key.split()
        cuts = range(max(1, len(words) - 3), len(words))
        # In `Victoria County, Texas` the type word ends the name, so the cut before it is tried last.
        for cut in sorted(cuts, key=lambda cut: words[cut] in _AFTER_A_NAME):
            name, outers = " ".join(words[:cut]), best_first(self._replace(most=3).exact(" ".join(words[cut:])))
            found = []
            for _, outer in outers[:3]:
                inner = self._replace(area=Area([outer["country_code"]], outer.get("bbox") or _around(outer)))
                named = inner.exact(name)
                if not named and again and outer is outers[0].toponym:
                    named = inner.qualified(name, again=False)
                inside = [(score, it) for score, it in named if lies_in(it, outer)]
                found += [Scored(score - inner.favour(it) + self.favour(it), it) for score, it in inside]
            if found:
                return found
        return []

    def mistyped(self, key: str) -> list[Scored]:
        typos = {typo for form in forms(key) if 4 <= len(form) <= LONGEST_TYPO for typo in one_edit_from(form)}
        hits = [hit for source in self.sources for hit in source.spelled(typos, self.area, self.most)]
        return [self.scored(hit, LONGER - 2 + max(BY_KIND[kind] for _, kind in hit.keys)) for hit in hits]

    def partial(self, key: str) -> list[Scored]:
        """Names that the query begins, and names inside it: `southern Greece`, `#سيول_جدة`."""
        form, words = key.replace(" ", ""), core_words(key)
        hits = [hit for s in self.sources for hit in s.starting(form, self.area, self.most)] if len(form) > 2 else []
        found = [self.scored(hit, LONGER - 3) for hit in hits]
        for length in range(min(len(words) - 1, 3), 0, -1):
            parts = {"".join(words[start : start + length]) for start in range(len(words) - length + 1)}
            for source in self.sources:
                for hit in source.spelled({part for part in parts - _BESIDE if len(part) > 1}, self.area, self.most):
                    fit = max(BY_KIND[kind] for _, kind in hit.keys)
                    found.append(self.scored(hit, LONGER - 6 + 2 * length + fit))
        return found

    def found_elsewhere(self, query: str, toponyms: list[Toponym]) -> list[Scored]:
        """Nominatim reads whole addresses, so what it gives beats our guesses even where it is no exact name."""
        asked, found = forms(name_key(query)), []
        for position, toponym in enumerate(toponyms):
            exact = any(asked & forms(key) for key in Entry(toponym).kinds())
            weight = max(prominence(toponym), 4) if exact else LONGER / 3
            found.append(Scored(weight - position / 100 + self.favour(toponym), toponym))
        return found

    def scored(self, hit: Hit, fit: float) -> Scored:
        return Scored(fit + hit.weight + self.favour(hit.toponym), hit.toponym)

    def local(self, toponym: Toponym) -> bool:
        return toponym["country_code"] in self.area.countries or toponym["level"] in LEVELS[:3]

    def favour(self, toponym: Toponym) -> float:
        return IN_COUNTRY * (toponym["country_code"] in self.area.countries) + IN_AREA * self.area.holds(toponym)


def query_key(query: str) -> str:
    return " ".join(name_key(query).split()[:MOST_WORDS])


def likely_forms(key: str) -> set[str]:
    """The forms that `Matcher.find` is likely to ask for, so that a slow source can read them at once."""
    words = key.split()
    names = [key]
    for cut in range(max(1, len(words) - 3), len(words)):
        names += [" ".join(words[:cut]), " ".join(words[cut:])]
    likely = set()
    for name in names:
        for reading, _ in readings(name):
            likely |= forms(reading)
    return likely


def readings(key: str) -> Iterator[tuple[str, float]]:
    yield key, 0.0
    for prefix, swallowed in _PREFIXES.items():
        if key.startswith(prefix) and len(key) > len(prefix) + 1:
            yield swallowed + key[len(prefix) :], WITHOUT_PREFIX


def one_edit_from(form: str) -> set[str]:
    """Looking these up takes the same time in a gazetteer of any size, and needs no index of its own."""
    letters = ["", *next((alphabet for alphabet in _ALPHABETS if form[0] in alphabet), set(form))]
    cuts = [(form[:n], form[n:]) for n in range(len(form) + 1)]
    changed = {left + letter + right[skip:] for left, right in cuts for letter in letters for skip in (0, 1)}
    swapped = {left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1}
    return (changed | swapped) - {form}


def lies_in(inner: Toponym, outer: Toponym) -> bool:
    level, address = outer["level"], inner["address"]
    if inner["country_code"] != outer["country_code"] or inner["id"] == outer["id"]:
        return False
    if level == "country":
        return True
    if level == "state" and "state_code" in address and "state_code" in outer["address"]:
        return address["state_code"] == outer["address"]["state_code"]
    if level in address and level != inner["level"]:
        return stem(name_key(address[level])) in {stem(name_key(n)) for n in (outer["name"], *outer.get("names", ()))}
    return Area(bbox=outer.get("bbox") or _around(outer)).holds(inner)


def _around(town: Toponym) -> list[float]:
    return [town["lon"] - 0.2, town["lat"] - 0.2, town["lon"] + 0.2, town["lat"] + 0.2]


def _fit(key: str, name: str) -> float:
    if key.replace(" ", "") == name.replace(" ", ""):
        return 0.0
    asked, has = (set(spelled_out(words)) & TYPE_WORDS.keys() for words in (key, name))
    # `Kansas City` is a longer name than `Kansas`, although they are filed together.
    return LONGER + 3 if has and not asked else SPELLED_OTHERWISE


def best_first(found: list[Scored]) -> list[Scored]:
    return sorted(found, key=lambda it: (-it.score, it.toponym["id"]))
