"""The likeliest type of a name that someone has just marked."""

from collections import Counter

from annotator.learning.geoparsing import read_place_types
from annotator.learning.project_places import ProjectPlaces
from annotator.posts.models import Mention, Sample
from annotator.projects.models import Project
from annotator.workflow.models import TaskState
from modelserver.geoparser import match_names
from modelserver.tagging.gazetteer_matches import match_in
from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import likely_types
from modelserver.text.names import mention_key

ENOUGH_MENTIONS = 50


def likeliest_type(project: Project, text: str, event: str) -> str:
    """What the name was given in this event, or else in the others, or else what the gazetteer and its words say."""
    key = mention_key(text)
    place_types = read_place_types(project)
    codes = [place_type.code for place_type in place_types]
    decided = Mention.objects.decided().filter(key=key, post__sample=Sample.POOL, type__in=codes)
    for events in (project.events.filter(name=event), project.events.all()):
        mentions = decided.filter(event__in=events).exclude(post__tasks__state=TaskState.CHECK)
        counts = Counter(mentions.values_list("type", flat=True)[:ENOUGH_MENTIONS])
        if counts:
            return counts.most_common(1)[0][0]
    [example] = match_names([Example(text, event=event)], ProjectPlaces(project))
    probabilities = likely_types(key, match_in(example, 0, len(text)), place_types)
    return max(probabilities, key=probabilities.__getitem__)
