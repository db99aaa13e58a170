"""Places that no gazetteer has."""

import secrets

from annotator.gazetteer.kept import keep
from annotator.gazetteer.search import reverse
from annotator.projects.models import Member
from modelserver.places import LEVELS, Toponym


def make_pin(member: Member, name: str, level: str, lat: float, lon: float) -> Toponym:
    nearest = reverse(member.project, lat, lon, limit=1).toponyms
    above = [*LEVELS[: min(LEVELS.index(level), LEVELS.index("district"))], "state_code"]
    address = {key: value for key, value in nearest[0]["address"].items() if key in above} if nearest else {}
    # A random number tells nothing of other people's pins, and stays unique when a release is imported elsewhere.
    pin = Toponym(
        id=f"pin:{10**11 + secrets.randbelow(9 * 10**11)}", name=name, level=level, lat=lat, lon=lon,
        country_code=nearest[0]["country_code"] if nearest else "", address=address | {level: name},
    )  # fmt: skip
    keep(member.project, [pin], shared=False, maker=member)
    return pin
