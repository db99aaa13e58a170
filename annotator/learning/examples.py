"""Posts as the models take them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from annotator.gazetteer.loaded_files import loaded_indexes
from annotator.gazetteer.offline import offline_index
from annotator.posts.models import Post
from annotator.projects.models import Project
from modelserver.gazetteer.entries import Area
from modelserver.gazetteer.index import Index, Namesake
from modelserver.slicing import slices
from modelserver.tagging.gazetteer_matches import with_matches
from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import Kind
from modelserver.text.spans import Span

CHUNK = 500


def kinds_of(project: Project) -> list[Kind]:
    """Read afresh, since an admin may change the types while a job runs."""
    return [Kind(kind.code, kind.name, kind.definition, tuple(kind.levels)) for kind in project.types.all()]


def examples_of(project: Project, posts: Sequence[Post], spans: Mapping[int, list[Span]] = {}) -> list[Example]:
    events = dict(project.events.values_list("pk", "name"))
    return matched(project, [Example(post.masked, spans.get(post.pk, []), events[post.event_id]) for post in posts])


def matched(project: Project, examples: Sequence[Example]) -> list[Example]:
    countries = dict(project.events.values_list("name", "countries"))
    lookup = partial(namesakes, indexes=loaded_indexes(project))
    return [example for chunk in slices(examples, CHUNK) for example in with_matches(chunk, lookup, countries)]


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
