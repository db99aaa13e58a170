"""The gazetteer that every project has."""

from django.conf import settings

from modelserver.gazetteer.index import Index
from modelserver.gazetteer.offline import open_offline_index


def offline_index() -> Index:
    return open_offline_index(settings.CACHE_DIR)
