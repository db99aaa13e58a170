"""What this installation lends to an experiment: gazetteers, and the operator's choice of models."""

import os
from functools import partial

from annotator.gazetteer import nominatim, search
from annotator.gazetteer.offline import offline_index
from annotator.learning.examples import namesakes
from annotator.learning.taggers import base_names
from modelserver.experiments.candidates import Search
from modelserver.experiments.running import Resources
from modelserver.experiments.systems import Refused, Settings
from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.query_matching import Matcher, best_first
from modelserver.gazetteer.toponyms import Toponym
from modelserver.tagging.base_models import NoWeights, find_base

HITS = 10


def gazetteer(settings: Settings) -> tuple[str, Search]:
    """Never a project's own toponyms, which hold a copy of every place that it has linked, the test split's too."""
    if not settings.nominatim:
        return f"the offline gazetteer's best {HITS} hits", _offline
    if server := nominatim.own_server():
        return f"Nominatim's best {HITS} hits", partial(_online, server)
    raise Refused("Set TOPONYMIST_NOMINATIM to a server of your own. The public one allows no bulk queries.")


def base(system: str, language: str) -> str:
    if system != "default":
        family = "LUKE" if system == "luke" else "BERT"
        return os.environ.get(f"TOPONYMIST_{family}_{language.upper()}", "")
    try:  # The Arabic one is multilingual.
        return find_base(base_names("en" if language == "en" else "ar")).name
    except NoWeights:
        return ""


def _offline(name: str, countries: tuple[str, ...]) -> list[Toponym]:
    found = best_first(Matcher([offline_index()], Area(countries), HITS + 3).find(name))
    return search.merged((it.toponym for it in found), HITS)


def _online(server: nominatim.Server, name: str, countries: tuple[str, ...]) -> list[Toponym]:
    """In Nominatim's own order, over the whole world, as in the paper."""
    try:
        return nominatim.search(server, name.replace("#", " ").replace("_", " "), HITS)
    except nominatim.Unavailable as why:
        raise Refused("Nominatim did not answer, so the candidates would be incomplete. Try again.") from why


RESOURCES = Resources(namesakes, gazetteer, base)
