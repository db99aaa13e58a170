"""Looking up many names at once in gazetteer indexes."""

from collections.abc import Collection, Iterable

from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.index import Index, Namesake

HITS_PER_HASHTAG = 50


def find_namesakes(indexes: Iterable[Index], keys: Collection[str]) -> dict[str, list[Namesake]]:
    """The places that have each name key. A key that starts with # matches a name without its spaces."""
    names = [key for key in keys if key[0] != "#"]
    hashtags = {key[1:] for key in keys if key[0] == "#"}
    found: dict[str, list[Namesake]] = {}
    for index in indexes:
        for key, places in index.named(names).items():
            found.setdefault(key, []).extend(places)
        if not hashtags:
            continue
        for place, _, spellings in index.with_forms(hashtags, Area(), HITS_PER_HASHTAG * len(hashtags)):
            for name, name_kind in spellings:
                joined = name.replace(" ", "")
                if joined in hashtags:
                    population = place.get("population", 0)
                    namesake = Namesake(place["level"], place["country_code"], population, place["id"], name_kind)
                    found.setdefault("#" + joined, []).append(namesake)
    return found
