from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotator.assignments.models import Assignment
from annotator.assignments.visibility import visible_answers
from annotator.projects.models import Member


def visible_among(viewer: Member, *, in_pilot: bool = False, **which: Any) -> QuerySet[Assignment]:
    """Picks a few answers and then asks of each whether it is visible.

    Given both conditions at once, SQLite starts from all of the project's tasks.
    """
    visible = visible_answers(viewer, in_pilot=in_pilot).filter(pk=OuterRef("pk"))
    return Assignment.objects.filter(Exists(visible), **which)
