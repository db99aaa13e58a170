"""An OSM extract's administrative areas, which give its other objects their addresses."""

from functools import cached_property
from typing import Any

import shapely

from modelserver.gazetteer.addresses import above, town_at
from modelserver.gazetteer.geonames import country_name
from modelserver.gazetteer.index import Index
from modelserver.gazetteer.toponyms import Toponym
from modelserver.text.names import name_key, stem

# About 10 m. It keeps a whole country's borders small enough to hold in memory.
TOLERANCE = 0.0001


class Boundaries:
    def __init__(self, offline: Index) -> None:
        self.offline = offline
        self.areas: list[Toponym] = []
        self._shapes: list[Any] = []

    def add(self, area: Toponym, shape: Any) -> None:
        self.areas.append(area)
        self._shapes.append(shape.simplify(TOLERANCE))
        shapely.prepare(self._shapes[-1])

    @cached_property
    def _tree(self) -> Any:
        return shapely.STRtree(self._shapes)

    def around(self, toponym: Toponym) -> list[Toponym]:
        """Widest first. Ask only when all have been added."""
        point = shapely.Point(toponym["lon"], toponym["lat"])
        found = [n for n in self._tree.query(point) if self._shapes[n].intersects(point)]
        return [self.areas[n] for n in sorted(found, key=lambda n: -self._shapes[n].area)]

    def absorb(self, node: Toponym) -> bool:
        """A town is mapped as a point and as a boundary. As in Nominatim, the boundary stands for both."""
        name = stem(name_key(node["name"]))
        for area in reversed(self.around(node)):
            levels = {area["level"], node["level"]}
            alike = len(levels) == 1 or levels <= {"city", "district", "neighborhood"}
            if alike and stem(name_key(area["name"])) == name:
                ids = list(dict.fromkeys([*area.get("ids", ()), node["id"], *node.get("ids", ())]))
                area.update(
                    {**node, **area, "lat": node["lat"], "lon": node["lon"], "level": node["level"], "ids": ids}
                )
                return True
        return False

    def locate(self, toponym: Toponym) -> None:
        """Set its country and address: from its own tags, else the areas around it, else the nearest town."""
        town = town_at(self.offline, toponym["lat"], toponym["lon"])
        address, country = (dict(town["address"]), town["country_code"]) if town else ({}, "")
        areas = [area for area in self.around(toponym) if area["level"] != "region"]
        for area in areas:
            code = next((it[4:] for it in area.get("ids", ()) if it.startswith("iso:")), "")
            # The nearest town may be across a border.
            if code and code[:2] != country:
                address, country = {"country": country_name(code[:2], "en")}, code[:2]
            if area["level"] == "state" and code and code != address.get("state_code"):
                address = above("state", address) | {"state_code": code}
        address |= {area["level"]: area["name"] for area in areas if area["level"] != "country"}
        level = toponym["level"]
        toponym["country_code"] = "" if level == "continent" else country
        own_code = {"state_code": address["state_code"]} if level == "state" and "state_code" in address else {}
        toponym["address"] = above(level, address | toponym["address"]) | own_code | {level: toponym["name"]}
