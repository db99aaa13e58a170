"""Finding the gazetteer's names in posts."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from modelserver.gazetteer.index import Namesake
from modelserver.tagging.tagger import Example, Match
from modelserver.tagging.type_priors import CUES
from modelserver.text.names import name_key
from modelserver.text.tokens import tokenize
from modelserver.text.words import plain, without_prefixes

MAX_NAME_WORDS = 4
MIN_JOINED_NAME_LENGTH = 6
# A place in the event's countries is preferred to a namesake abroad that is up to this many times larger.
LOCAL_ADVANTAGE = 300
# A city is preferred to a county that is named for it and is up to this many times larger.
CITY_ADVANTAGE = 5
_PUNCTUATION_IN_NAMES = frozenset("_-.'’")
_ARABIC_PREFIXES = "وفبلك"
_ARTICLE = "ال"

word_key = lru_cache(maxsize=200_000)(name_key)

# From name keys to their places, the most prominent first. A key that starts with # may have lost its spaces.
Lookup = Callable[[Collection[str]], Mapping[str, Sequence[Namesake]]]
Phrase = tuple[int, int, str]  # its offsets and its name key


def with_matches(
    examples: Sequence[Example], lookup: Lookup, countries: Mapping[str, Collection[str]]
) -> list[Example]:
    """`countries` are by event. The gazetteer is asked once, so give a few hundred posts at a time."""
    phrases_by_post = [list(names_in(example.text)) for example in examples]
    namesakes = lookup({key for post_phrases in phrases_by_post for _, _, key in post_phrases})
    matched = []
    for example, post_phrases in zip(examples, phrases_by_post, strict=True):
        event_countries = countries.get(example.event, ())
        matches = {}
        for start, end, key in post_phrases:
            if key in namesakes and (start, end) not in matches:
                matches[start, end] = _match(start, end, namesakes[key], event_countries)
        matched.append(example._replace(matches=sorted(matches.values())))
    return matched


def best_place(places: Sequence[Namesake], countries: Collection[str]) -> Namesake:
    """The most prominent, unless there is a local one and that is not much smaller."""
    best = places[0]
    if best.level not in ("continent", "country"):
        for place in places:
            if place.country_code in countries and place.population * LOCAL_ADVANTAGE >= best.population:
                best = place
                break
    # Los Angeles is only the county's short name. It is the own name of the city, which holds much of the county.
    if best.level == "county" and best.kind != 0:
        for place in places:
            is_its_city = place.level == "city" and place.kind == 0 and place.country_code == best.country_code
            if is_its_city and place.population * CITY_ADVANTAGE >= best.population:
                return place
    return best


def _match(start: int, end: int, places: Sequence[Namesake], countries: Collection[str]) -> Match:
    best = best_place(places, countries)
    local = best.country_code in countries if countries else None
    return Match(start, end, best.level, best.population, local, int(best.kind))


def phrases(text: str, tokens: Iterable[tuple[int, int]], max_words: int = MAX_NAME_WORDS) -> Iterator[Phrase]:
    """Each run of words that could be one name."""
    # The start and the key so far of each phrase that ends at the latest word.
    open_phrases: list[tuple[int, str]] = []
    after_stop = False
    for start, end in tokens:
        word = text[start:end]
        if key := word_key(plain(word)):
            # A full stop or an apostrophe inside a word leaves no space in a key.
            separator = "" if after_stop and not text[start - 1].isspace() else " "
            open_phrases = [(first, name + separator + key) for first, name in open_phrases[1 - max_words :]]
            open_phrases.append((start, key))
            for first, name in open_phrases:
                yield first, end, name
        elif word not in _PUNCTUATION_IN_NAMES:
            open_phrases = []
        after_stop = word in ".'’"


def names_in(text: str) -> Iterator[Phrase]:
    """All that is worth looking up: phrases, hashtags that may be several words, and names behind a prefix."""
    for start, end, key in phrases(text, tokenize(text)):
        if len(key) < 2 or key.isdigit():
            continue
        # The last full stop of U.S. is a part of it.
        is_abbreviation = text[end - 2 : end + 1 : 2] == ".."
        yield start, end + 1 if is_abbreviation else end, key
        if " " not in key and len(key) >= MIN_JOINED_NAME_LENGTH:
            is_hashtag = text[start - 1 : start] == "#"
            # Arabic is often typed with no space before an article.
            if is_hashtag or _ARTICLE in key[3:-3]:
                yield start, end, "#" + key
        if key[0] in _ARABIC_PREFIXES:
            for cut, rest in without_prefixes(key):
                if text[start + cut].isalpha():
                    yield start + cut, end, rest


def bare_name(example: Example, start: int, end: int) -> str:
    """A mention's key, without the preposition that some people mark along with it."""
    key = word_key(example.text[start:end])
    match = match_in(example, start, end)
    match_offset = match.start - start if match else None
    if match_offset == 0 or _starts_with_cue(key):
        return key
    for cut, rest in without_prefixes(key):
        if cut == match_offset or rest.startswith(_ARTICLE) or _starts_with_cue(rest):
            return rest
    return key


def _starts_with_cue(key: str) -> bool:
    return key.partition(" ")[0] in CUES


def match_in(example: Example, start: int, end: int) -> Match | None:
    """The longest of the gazetteer's names between two offsets."""
    inside = (match for match in example.matches if start <= match.start and match.end <= end)
    return max(inside, key=lambda match: match.end - match.start, default=None)
