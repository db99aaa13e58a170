from typing import Any

from django.db import transaction

from annotator.jobs.models import Job
from annotator.jobs.services import handler
from annotator.linking.services import reopen_link
from annotator.linking.upkeep import BATCH, links_of
from annotator.posts.mentions import lock_posts


@handler("resend_unresolvable")
def resend_unresolvable(job: Job) -> dict[str, Any]:
    """Only those decided before the job was asked for, so that running it again undoes nobody's work."""
    links = links_of(job.project).filter(toponym_id="", created_at__lte=job.created_at)
    total, done = links.count(), 0
    while batch := list(links.select_related("mention")[:BATCH]):
        for link in batch:
            with transaction.atomic():
                lock_posts([link.mention.post_id]).get()
                if links.filter(pk=link.pk).exists():
                    reopen_link(link.mention, from_start=True)
                    done += 1
        job.report(done, total, "Sending mentions round again")
    return {"reopened": done}
