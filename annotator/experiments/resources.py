"""What this installation lends to an experiment: gazetteers, and the operator's choice of models."""

import os
from functools import partial

from annotator.gazetteer import nominatim
from annotator.gazetteer.offline import offline_index
from annotator.learning.project_transformer import base_names
from modelserver.experiments.running import Resources
from modelserver.experiments.systems import ExperimentError, Settings
from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.toponyms import Toponym
from modelserver.linking.places import SEARCH_HITS, Search, search_indexes
from modelserver.tagging.base_models import WeightsUnavailable, find_base

NOMINATIM_HITS = 10


def gazetteer(settings: Settings) -> tuple[str, Search]:
    """Never a project's own toponyms, which hold a copy of every place that it has linked, the test split's too."""
    if not settings.nominatim:
        return f"the offline gazetteer's best {SEARCH_HITS} hits", partial(search_indexes, [offline_index()])
    if server := nominatim.own_server():
        return f"Nominatim's best {NOMINATIM_HITS} hits", partial(_search_nominatim, server)
    raise ExperimentError("Set TOPONYMIST_NOMINATIM to a server of your own. The public one allows no bulk queries.")


def base(system: str, language: str) -> str:
    if system != "default":
        family = "LUKE" if system == "luke" else "BERT"
        return os.environ.get(f"TOPONYMIST_{family}_{language.upper()}", "")
    # The Arabic base model is multilingual, so it also serves a release with both languages.
    names = base_names("en" if language == "en" else "ar")
    try:
        return find_base(names).name
    except WeightsUnavailable:
        return ""


def _search_nominatim(server: nominatim.Server, name: str, area: Area) -> list[Toponym]:
    """In Nominatim's own order, over the whole world, as in the paper."""
    try:
        return nominatim.search(server, name.replace("#", " ").replace("_", " "), NOMINATIM_HITS)
    except nominatim.Unavailable as error:
        raise ExperimentError("Nominatim did not answer, so the candidates would be incomplete. Try again.") from error


RESOURCES = Resources(offline_index, gazetteer, base)
