"""An OSM extract's administrative areas, which give its other objects their addresses."""

from functools import cached_property
from typing import Any

import shapely

from modelserver.gazetteer.addresses import parts_above, town_at
from modelserver.gazetteer.alternate_names import country_name
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.toponyms import Toponym, all_ids
from modelserver.text.names import name_key, stem

# About 10 m. Simplifying by this much lets a whole country's borders fit in memory.
TOLERANCE_DEGREES = 0.0001
# Mappers give a town's point and its boundary any two of these levels.
TOWN_LEVELS = {"city", "district", "neighborhood"}


class Boundaries:
    """Add all the areas before using any other method."""

    def __init__(self, offline: Index) -> None:
        self.offline = offline
        self.areas: list[Toponym] = []
        self._shapes: list[Any] = []

    def add(self, area: Toponym, shape: Any) -> None:
        simplified = shape.simplify(TOLERANCE_DEGREES)
        shapely.prepare(simplified)
        self.areas.append(area)
        self._shapes.append(simplified)

    @cached_property
    def _tree(self) -> Any:
        return shapely.STRtree(self._shapes)

    def containing(self, toponym: Toponym) -> list[Toponym]:
        """Widest first."""
        point = shapely.Point(toponym["lon"], toponym["lat"])
        numbers = [number for number in self._tree.query(point) if self._shapes[number].intersects(point)]
        numbers.sort(key=lambda number: -self._shapes[number].area)
        return [self.areas[number] for number in numbers]

    def merge_into_boundary(self, node: Toponym) -> bool:
        """A town is mapped as a point and as a boundary. As in Nominatim, the boundary stands for both.

        Returns False if the node has no boundary.
        """
        name = stem(name_key(node["name"]))
        for area in reversed(self.containing(node)):
            levels = {area["level"], node["level"]}
            levels_agree = len(levels) == 1 or levels <= TOWN_LEVELS
            if levels_agree and stem(name_key(area["name"])) == name:
                ids = [*area.get("ids", ()), *all_ids(node)]
                # The area takes from the node whatever it lacks, such as a population.
                area.update(node | area)
                area["lat"] = node["lat"]
                area["lon"] = node["lon"]
                area["level"] = node["level"]
                area["ids"] = list(dict.fromkeys(ids))
                return True
        return False

    def set_address(self, toponym: Toponym) -> None:
        """From its own tags, else the areas around it, else the nearest town. Sets its country too."""
        address, country = self._address_at(toponym)
        level = toponym["level"]
        own_address = parts_above(level, address | toponym["address"])
        if level == "state" and "state_code" in address:
            own_address["state_code"] = address["state_code"]
        own_address[level] = toponym["name"]
        toponym["address"] = own_address
        toponym["country_code"] = "" if level == "continent" else country

    def _address_at(self, toponym: Toponym) -> tuple[dict[str, str], str]:
        """The address and the country code of its position."""
        town = town_at(self.offline, toponym["lat"], toponym["lon"])
        address = dict(town["address"]) if town else {}
        country = town["country_code"] if town else ""

        # The nearest town may be across a border, of a country or of a state.
        areas = [area for area in self.containing(toponym) if area["level"] != "region"]
        for area in areas:
            code = _iso_code(area)
            if not code:
                continue
            if code[:2] != country:
                country = code[:2]
                address = {"country": country_name(country, "en")}
            if area["level"] == "state" and code != address.get("state_code"):
                address = parts_above("state", address) | {"state_code": code}

        for area in areas:
            if area["level"] != "country":
                address[area["level"]] = area["name"]
        return address, country


def _iso_code(area: Toponym) -> str:
    for other_id in area.get("ids", ()):
        if other_id.startswith("iso:"):
            return other_id.removeprefix("iso:")
    return ""
