"""The likeliest type of a stretch that someone has just marked."""

from collections import Counter

from annotator.learning.examples import kinds_of, matched
from annotator.posts.models import Mention, Sample
from annotator.projects.models import Project
from annotator.workflow.models import TaskState
from modelserver.tagging.gazetteer_matches import match_in
from modelserver.tagging.tagger import Example
from modelserver.tagging.type_priors import likely_types
from modelserver.text.names import name_key


def likely_type(project: Project, text: str, event: str) -> str:
    """What the name was given in this event, or else in the others, or else what the gazetteer and its words say."""
    key, kinds = name_key(text)[:200], kinds_of(project)
    decided = Mention.objects.decided().filter(key=key, post__sample=Sample.POOL, type__in=[k.code for k in kinds])
    for events in (project.events.filter(name=event), project.events.all()):
        mentions = decided.filter(event__in=events).exclude(post__tasks__state=TaskState.CHECK)
        if given := Counter(mentions.values_list("type", flat=True)[:50]):
            return given.most_common(1)[0][0]
    [example] = matched(project, [Example(text, event=event)])
    chances = likely_types(key, match_in(example, 0, len(text)), kinds)
    return max(chances, key=chances.__getitem__)
