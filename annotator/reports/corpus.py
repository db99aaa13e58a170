"""The decided mentions and links that the reports read."""

from django.db.models import QuerySet

from annotator.posts.models import Mention
from annotator.projects.models import Project
from annotator.workflow.models import Link


def all_mentions(project: Project, event: int | None = None) -> QuerySet[Mention]:
    """Also those that are retired, or whose post is open again."""
    mentions = Mention.objects.filter(event__project=project)
    return mentions.filter(event=event) if event else mentions


def decided_mentions(project: Project, event: int | None = None) -> QuerySet[Mention]:
    return Mention.objects.decided() & all_mentions(project, event)


def decided_links(project: Project, event: int | None = None) -> QuerySet[Link]:
    links = Link.objects.decided().filter(mention__event__project=project)
    return links.filter(mention__event=event) if event else links
