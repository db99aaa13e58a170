"""How often the first candidate is right, before any link and after the train links, through the commands."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.learning_setup import Data, toponymist

# isort: split
from annotator.gazetteer.offline import offline_index
from benchmarks.idrisi import Tweet
from modelserver.gazetteer.osm import from_nominatim
from modelserver.gazetteer.toponyms import SAME_KM, Toponym, distance_km, same_place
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


def answers(pairs: list[tuple[Tweet, list[dict[str, Any]]]]) -> list[Linked]:
    """A gold mention that the command read with other borders has no candidates, and so counts as wrong."""
    found = []
    for tweet, mentions in pairs:
        given = {(it["start_offset"], it["end_offset"]): (it["candidates"], it["toponym"]) for it in mentions}
        found += [Linked(*gold[:3], *given.get(where, ())) for where, gold in gold_of(tweet)]
    return found


def right(place: Toponym | None, it: Linked) -> bool:
    return bool(place and same_place(place, it.gold))


def close(place: Toponym | None, it: Linked) -> bool:
    """IDRISI-D often links a town to the county or state of its name."""
    if not place or {place["level"], it.gold["level"]} not in ({"city", "county"}, {"city", "state"}):
        return right(place, it)
    return distance_km(place, it.gold) < 50 and right(place | {"level": it.gold["level"]}, it)


def first(it: Linked) -> Toponym | None:
    return it.candidates[0] if it.candidates else None


def most_populous(key: str) -> Toponym | None:
    namesakes = offline_index().named([key], most=1000).get(key)
    return offline_index().get(max(namesakes, key=lambda it: it.population).id) if namesakes else None


def is_in_gazetteer(it: Linked) -> bool:
    index, gold = offline_index(), it.gold
    keys = [it.key, *map(name_key, (gold["name"], *gold.get("names", ())))]
    ids = [*gold.get("ids", ()), *(place.id for places in index.named(keys, most=200).values() for place in places)]
    nearby = index.near(gold["lat"], gold["lon"], min(SAME_KM[gold["level"]], 20), 50)
    return any(right(place, it) for place in (*it.candidates, *map(index.get, ids), *nearby))


def show(name: str, outcomes: list[bool]) -> None:
    print(
        f"  {name:<66}{sum(outcomes) / max(1, len(outcomes)):.3f}  ({outcomes.count(False)} wrong of {len(outcomes)})"
    )


def measure(data: Data, lang: str) -> None:
    events = data.events(lang)
    print(f"{lang}, no links yet, among places that the offline gazetteer has")
    data.create_project(f"cold-{lang}", events, "ignore")
    known = [it for it in answers(data.geoparse(f"cold-{lang}", events, "--keep-mentions")) if is_in_gazetteer(it)]
    show("exact name, then population", [right(most_populous(it.key), it) for it in known])
    show("Toponymist", [right(first(it), it) for it in known])
    for name, guess in (("the former", lambda it: most_populous(it.key)), ("Toponymist", first)):
        show(f"  {name}, if a town and the area named for it are one", [close(guess(it), it) for it in known])

    earlier: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    linked: list[Toponym] = []
    for it in (gold for event in events for tweet in data.tweets(event, "train") for _, gold in gold_of(tweet)):
        earlier[it.event, it.key][it.gold["id"]] += 1
        linked.append(it.gold)

    def findable(it: Linked) -> bool:
        return is_in_gazetteer(it) or any(right(place, it) for place in linked)

    print(f"{lang}, after the train links, all places")
    data.create_project(lang, events, "gold", "--control-share", data.args.control_share)
    toponymist("train", lang, "--quick")
    found = answers(data.geoparse(lang, events, "--keep-mentions"))
    seen = [it for it in found if earlier[it.event, it.key]]
    unseen = [it for it in found if not earlier[it.event, it.key]]
    repeated = [earlier[it.event, it.key].most_common(1)[0][0] == it.gold["id"] for it in seen]
    show("the event's commonest link, exact OSM object", repeated + [False] * len(unseen))
    show("Toponymist, exact OSM object", [(first(it) or {}).get("id") == it.gold["id"] for it in found])
    for name, some in (("Toponymist, same place", found), ("  names linked before", seen), ("  unseen names", unseen)):
        show(name, [right(first(it), it) for it in some])
    show("  where a gazetteer or an earlier link has the place", [right(first(it), it) for it in found if findable(it)])
    show("  where it preselects", [right(it.chosen, it) for it in found if it.chosen])
    show("  where it says none of these", [right(first(it), it) for it in found if not it.chosen])


if __name__ == "__main__":
    chosen = Data(__doc__, linked=True, control_share={"type": float, "default": 0.1})
    for language in chosen.languages:
        measure(chosen, language)
