"""Reading a release's folder, and a file of some other system's predictions."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from modelserver.experiments.systems import ExperimentError
from modelserver.gazetteer.toponyms import LEVELS, Toponym
from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import PlaceType
from modelserver.text.spans import Span, check_spans

SPLITS = ("train", "dev", "test")
Row = TypeVar("Row")


class Post(NamedTuple):
    id: str
    text: str
    event: str
    lang: str
    places: Mapping[Span, Toponym | None]  # its mentions in order, and what each is linked to
    unresolvable: Collection[Span] = ()

    @property
    def example(self) -> Example:
        return Example(self.text, list(self.places), self.event)


class Corpus(NamedTuple):
    name: str
    train: list[Post]
    dev: list[Post]
    test: list[Post]
    place_types: Sequence[PlaceType]
    countries: Mapping[str, Sequence[str]]  # by event

    @property
    def posts(self) -> list[Post]:
        return [*self.train, *self.dev, *self.test]

    def where(self, keep: Callable[[Post], bool]) -> "Corpus":
        return self._replace(
            train=list(filter(keep, self.train)),
            dev=list(filter(keep, self.dev)),
            test=list(filter(keep, self.test)),
        )


def language_of(posts: Sequence[Any]) -> str:
    """The `lang` of nineteen posts in twenty, or else "both"."""
    languages = [post.lang for post in posts]
    for language in ("en", "ar"):
        if languages.count(language) >= 0.95 * len(posts):
            return language
    return "both"


def read_release(folder: Path, events: Collection[str] = (), language: str = "") -> Corpus:
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        name = f"{manifest['project']} {manifest['version']}"
        edition = manifest.get("edition")
        place_types = [_place_type(entry) for entry in manifest["types"]]
        countries = {event["name"]: event["countries"] for event in manifest["events"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ExperimentError(
            f"{folder} is not a release's folder: it has no manifest.json that can be read."
        ) from error
    if edition == "ids-only":
        raise ExperimentError(f"{folder} is the ids-only edition, which has no text to learn from. Use the full one.")
    if unknown := set(events) - countries.keys():
        raise ExperimentError(f"{name} has no event {min(unknown)!r}. Events: {', '.join(countries)}.")
    codes = _codes(place_types)
    read_post = partial(_post, codes=codes)
    train, dev, test = (list(_rows(folder / f"{split}.jsonl", read_post)) for split in SPLITS)
    corpus = Corpus(name, train, dev, test, place_types, countries)
    return corpus.where(lambda post: (not events or post.event in events) and language in ("", post.lang))


def read_predictions(file: Path, corpus: Corpus) -> dict[str, dict[Span, list[Toponym]]]:
    """Lines as `geoparse` prints them. By post, its mentions and their candidates, best first."""
    codes = _codes(corpus.place_types)
    texts = {post.id: post.text for post in corpus.test}
    found: dict[str, dict[Span, list[Toponym]]] = {}

    def read(row: dict[str, Any]) -> None:
        post = str(row["tweet_id"])
        if post in found:
            raise ValueError(f"Post {post} is there twice.")
        if post in texts:
            found[post] = {_span(mention, codes): _ranked(mention) for mention in row["location_mentions"]}
            for span in found[post]:
                check_spans([span], texts[post], [span.type])

    list(_rows(file, read))
    if not found:
        raise ExperimentError(f"{file} has none of the test split's posts. Each line needs its post's tweet_id.")
    return found


def _rows(file: Path, read: Callable[[dict[str, Any]], Row]) -> Iterator[Row]:
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield read(json.loads(line))
            except KeyError as error:
                raise ExperimentError(f"{file}, line {number}: {error} is missing.") from error
            except (ValueError, TypeError, AttributeError, OverflowError) as error:
                raise ExperimentError(f"{file}, line {number}: {error}") from error


def _place_type(entry: Mapping[str, Any]) -> PlaceType:
    return PlaceType(entry["code"], entry["name"], entry["definition"], tuple(entry.get("levels", ())))


def _codes(place_types: Sequence[PlaceType]) -> dict[str, str]:
    """A file may give a type by its name or by its code."""
    codes = {}
    for place_type in place_types:
        codes[place_type.name] = place_type.code
        codes[place_type.code] = place_type.code
    return codes


def _span(mention: Mapping[str, Any], codes: Mapping[str, str]) -> Span:
    """Another system's own type, or none, is wrong as a type and may still be right in its offsets."""
    type_name = str(mention.get("type") or "untyped")
    return Span(int(mention["start_offset"]), int(mention["end_offset"]), codes.get(type_name, type_name))


def _post(row: Mapping[str, Any], codes: Mapping[str, str]) -> Post:
    mentions = {_span(mention, codes): mention for mention in row["location_mentions"]}
    check_spans(mentions, row["text"], sorted(set(codes.values())))
    places = {span: mentions[span].get("toponym") for span in sorted(mentions)}
    unresolvable = [span for span in places if mentions[span].get("status") == "unresolvable"]
    return Post(row["tweet_id"], row["text"], row["event"], row["lang"], places, unresolvable)


def _ranked(mention: Mapping[str, Any]) -> list[Toponym]:
    """Only a position is needed, but an address or an id earns credit at the levels."""
    places = mention.get("candidates") or filter(None, [mention.get("toponym")])
    return [_toponym(place) for place in places]


def _toponym(place: Mapping[str, Any]) -> Toponym:
    lat = float(place["lat"])
    lon = float(place["lon"])
    level = place.get("level") or "poi"
    if not (abs(lat) <= 90 and abs(lon) <= 180 and level in LEVELS):
        raise ValueError(f"A toponym needs a position on the Earth, and a level from {', '.join(LEVELS)}.")
    address = place.get("address") or {}
    return Toponym(
        id=str(place.get("id") or "outside:"),
        name=str(place.get("name") or ""),
        level=level,
        lat=lat,
        lon=lon,
        country_code=str(place.get("country_code") or "").upper(),
        address={key: str(value) for key, value in address.items() if value},
        ids=list(map(str, place.get("ids") or ())),
        names=list(map(str, place.get("names") or ())),
    )
