"""Posts as the models take them."""

from collections.abc import Collection, Iterable

from annotator.gazetteer.entries import Area
from annotator.gazetteer.index import Index, Namesake
from annotator.gazetteer.offline import offline_index

CHUNK = 500


def namesakes(keys: Collection[str], indexes: Iterable[Index] = ()) -> dict[str, list[Namesake]]:
    """A `matching.Lookup` over the offline gazetteer and these others."""
    hashtags = {key[1:] for key in keys if key[0] == "#"}
    found: dict[str, list[Namesake]] = {}
    for index in (offline_index(), *indexes):
        for key, places in index.named(key for key in keys if key[0] != "#").items():
            found.setdefault(key, []).extend(places)
        for place, _, names in index.spelled(hashtags, Area(), 50 * len(hashtags)) if hashtags else ():
            for name, kind in names:
                if (form := name.replace(" ", "")) in hashtags:
                    size = place.get("population", 0)
                    namesake = Namesake(place["level"], place["country_code"], size, place["id"], kind)
                    found.setdefault("#" + form, []).append(namesake)
    return found
