from django.db import models

from annotator.posts.models import Mention


class LinkQuerySet(models.QuerySet["Link"]):
    def current(self) -> "LinkQuerySet":
        return self.filter(retired_at=None)

    def decided(self) -> "LinkQuerySet":
        return self.current().filter(mention__post__decided_at__isnull=False)


class Link(models.Model):
    """A mention's accepted toponym. One that is replaced or reopened, or whose mention goes, is retired."""

    IMPORTED = 0

    mention = models.ForeignKey(Mention, models.CASCADE, related_name="links")
    # A copy of the toponym as it was at `created_at`; none for an unresolvable mention.
    toponym = models.JSONField(null=True)
    toponym_id = models.CharField(max_length=100, blank=True, db_index=True)
    phase = models.PositiveSmallIntegerField()  # 1 to 3, or IMPORTED
    confidence = models.PositiveSmallIntegerField(null=True)
    keyword = models.TextField(blank=True)
    features = models.JSONField(default=dict)  # from phases.CONTEXTS to "yes", "no" or "absent"
    created_at = models.DateTimeField(auto_now_add=True)
    retired_at = models.DateTimeField(null=True)

    objects = LinkQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["mention"], condition=models.Q(retired_at=None), name="one_link_a_mention")
        ]
