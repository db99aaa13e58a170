"""How often the first candidate is right, before any link and after the train links, through the commands."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from benchmarks.learning_setup import Data, toponymist

# isort: split
from annotator.gazetteer.offline import offline_index
from benchmarks.idrisi import Tweet
from modelserver.gazetteer.osm import from_nominatim
from modelserver.gazetteer.same_place import SAME_KM, same_place
from modelserver.gazetteer.toponyms import Toponym, distance_km
from modelserver.text.names import name_key


class Linked(NamedTuple):
    event: str
    key: str
    gold: Toponym
    candidates: list[Toponym] = []
    chosen: Toponym | None = None


def gold_of(tweet: Tweet) -> Iterator[tuple[tuple[int, int], Linked]]:
    for (start, end, _), record in zip(tweet.spans, tweet.places, strict=True):
        if record and "osm_id" in record:
            yield (start, end), Linked(tweet.event, name_key(tweet.text[start:end]), from_nominatim(record))


def linked_mentions(pairs: list[tuple[Tweet, list[dict[str, Any]]]]) -> list[Linked]:
    """A gold mention that the command read with other borders has no candidates, and so counts as wrong."""
    found = []
    for tweet, mentions in pairs:
        by_offsets = {(mention["start_offset"], mention["end_offset"]): mention for mention in mentions}
        for offsets, gold in gold_of(tweet):
            output = by_offsets.get(offsets, {})
            found.append(gold._replace(candidates=output.get("candidates", []), chosen=output.get("toponym")))
    return found


def is_right(place: Toponym | None, link: Linked) -> bool:
    return bool(place and same_place(place, link.gold))


def is_close(place: Toponym | None, link: Linked) -> bool:
    """IDRISI-D often links a town to the county or state of its name."""
    if not place or {place["level"], link.gold["level"]} not in ({"city", "county"}, {"city", "state"}):
        return is_right(place, link)
    return distance_km(place, link.gold) < 50 and is_right(place | {"level": link.gold["level"]}, link)


def first(link: Linked) -> Toponym | None:
    return link.candidates[0] if link.candidates else None


def most_populous(link: Linked) -> Toponym | None:
    namesakes = offline_index().named([link.key], most=1000).get(link.key)
    if not namesakes:
        return None
    return offline_index().get(max(namesakes, key=lambda place: place.population).id)


def is_in_gazetteer(link: Linked) -> bool:
    index = offline_index()
    gold = link.gold
    keys = [link.key, *map(name_key, (gold["name"], *gold.get("names", ())))]
    ids = list(gold.get("ids", ()))
    for namesakes in index.named(keys, most=200).values():
        ids += [place.id for place in namesakes]
    nearby = index.near(gold["lat"], gold["lon"], min(SAME_KM[gold["level"]], 20), 50)
    return any(is_right(place, link) for place in (*link.candidates, *map(index.get, ids), *nearby))


def show(name: str, outcomes: list[bool]) -> None:
    share = sum(outcomes) / max(1, len(outcomes))
    print(f"  {name:<66}{share:.3f}  ({outcomes.count(False)} wrong of {len(outcomes)})")


def show_accuracy(name: str, links: list[Linked], choose: Callable[[Linked], Toponym | None] = first) -> None:
    show(name, [is_right(choose(link), link) for link in links])


def measure_untrained(data: Data, lang: str) -> None:
    events = data.events(lang)
    print(f"{lang}, no links yet, among places that the offline gazetteer has")
    data.create_project(f"untrained-{lang}", events, "ignore")
    links = linked_mentions(data.geoparse(f"untrained-{lang}", events, "--keep-mentions"))
    links = list(filter(is_in_gazetteer, links))
    show_accuracy("exact name, then population", links, most_populous)
    show_accuracy("Toponymist", links)
    for name, choose in (("the former", most_populous), ("Toponymist", first)):
        outcomes = [is_close(choose(link), link) for link in links]
        show(f"  {name}, if a town and the area named for it are one", outcomes)


def measure_trained(data: Data, lang: str) -> None:
    events = data.events(lang)
    earlier: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    train_places: list[Toponym] = []
    for event in events:
        for tweet in data.tweets(event, "train"):
            for _, link in gold_of(tweet):
                earlier[link.event, link.key][link.gold["id"]] += 1
                train_places.append(link.gold)

    def is_findable(link: Linked) -> bool:
        return is_in_gazetteer(link) or any(is_right(place, link) for place in train_places)

    print(f"{lang}, after the train links, all places")
    data.create_project(lang, events, "gold", "--control-share", data.args.control_share)
    toponymist("train", lang, "--quick")
    links = linked_mentions(data.geoparse(lang, events, "--keep-mentions"))
    seen = [link for link in links if earlier[link.event, link.key]]
    unseen = [link for link in links if not earlier[link.event, link.key]]
    repeated = [earlier[link.event, link.key].most_common(1)[0][0] == link.gold["id"] for link in seen]
    show("the event's commonest link, exact OSM object", repeated + [False] * len(unseen))
    show("Toponymist, exact OSM object", [(first(link) or {}).get("id") == link.gold["id"] for link in links])
    show_accuracy("Toponymist, same place", links)
    show_accuracy("  names linked before", seen)
    show_accuracy("  unseen names", unseen)
    show_accuracy("  where a gazetteer or an earlier link has the place", list(filter(is_findable, links)))
    show_accuracy("  where it preselects", [link for link in links if link.chosen], lambda link: link.chosen)
    show_accuracy("  where it says none of these", [link for link in links if not link.chosen])


if __name__ == "__main__":
    chosen = Data(__doc__, linked=True, control_share={"type": float, "default": 0.1})
    for language in chosen.languages:
        measure_untrained(chosen, language)
        measure_trained(chosen, language)
