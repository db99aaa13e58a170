"""Storing and retiring a mention's link. The caller holds the post's lock."""

from typing import cast

from django.db.models import QuerySet
from django.utils import timezone

from annotator.gazetteer.search import adopt, lookup
from annotator.posts.models import Mention
from annotator.projects.models import Project
from annotator.workflow.models import Link, Task
from annotator.workflow.phases import CONTEXTS, HELPED, Judgement
from annotator.workflow.stages import PHASES
from modelserver.gazetteer.same_place import same_place
from modelserver.gazetteer.toponyms import Toponym


def set_link(task: Task, last_link: Link | None, toponym: Toponym | None, judgements: list[Judgement]) -> None:
    """Link the task's mention.

    Where the same judgements decide it again, its last link stands, with its date and any check question on it.
    """
    toponym = toponym and _following_pin(task.project, toponym)
    link = _new_link(task, toponym, judgements)
    if last_link and _say_the_same(last_link, link):
        if last_link.retired_at:
            last_link.retired_at = None
            last_link.save(update_fields=["retired_at"])
        return
    unlink(last_link)
    link.save()
    if toponym:
        adopt(task.project, [toponym])


def unlink(link: Link | None) -> None:
    if link and link.retired_at is None:
        link.retired_at = timezone.now()
        link.save(update_fields=["retired_at"])


def retire(links: QuerySet[Link]) -> int:
    return links.filter(retired_at=None).update(retired_at=timezone.now())


def current_links(project: Project) -> QuerySet[Link]:
    return Link.objects.current().filter(mention__event__project=project)


def ids_of(toponym: Toponym) -> list[str]:
    return [toponym["id"], *toponym.get("ids", ())]


def _following_pin(project: Project, toponym: Toponym) -> Toponym:
    """A judgement may date from before an admin replaced a pin, or from before they undid that."""
    for toponym_id in ids_of(toponym):
        if toponym_id.startswith("pin:"):
            return lookup(project, toponym_id) or toponym
    return toponym


def _new_link(task: Task, toponym: Toponym | None, judgements: list[Judgement]) -> Link:
    features = {}
    for context in CONTEXTS:
        said = [judgement["features"][context] for judgement in judgements if context in judgement["features"]]
        if said:
            # A context helped if it helped either annotator.
            features[context] = min(said, key=HELPED.index)
    keywords = [judgement["keyword"] for judgement in judgements if judgement["keyword"]]
    return Link(
        mention=cast(Mention, task.mention),
        toponym=toponym,
        toponym_id=toponym["id"] if toponym else "",
        phase=PHASES[task.stage],
        confidence=min(judgement["confidence"] or 1 for judgement in judgements),
        keyword=keywords[0] if keywords else "",
        features=features,
    )


def _say_the_same(old: Link, new: Link) -> bool:
    if old.toponym and new.toponym:
        is_same_place = same_place(old.toponym, new.toponym)
    else:
        is_same_place = old.toponym == new.toponym
    details = ("phase", "confidence", "keyword", "features")
    return is_same_place and all(getattr(old, name) == getattr(new, name) for name in details)
