from django.db.models import QuerySet

from annotator.projects.models import Member, Project, Role
from annotator.reports.snapshots import Figures, Report, ReportState, current
from annotator.workflow.models import Assignment
from annotator.workflow.visibility import visible_answers


def agreement_for(viewer: Member) -> ReportState:
    """Overseers who do not annotate all see the same totals, so they share one snapshot."""
    annotator = viewer.pk if viewer.has_role(Role.ANNOTATOR) else None
    return current(AGREEMENT, viewer.project, annotator=annotator)


def _agreement(project: Project, annotator: int | None) -> Figures:
    # This imports numpy, which most requests can do without.
    from annotator.workflow.agreement.figures import agreement

    # The member's roles may have changed since the page asked, so the snapshot's key decides them.
    roles = [Role.META, Role.ANNOTATOR] if annotator else [Role.META]
    viewer = Member(pk=annotator, project=project, roles=roles)
    return agreement(visible_answers(viewer, in_totals=True))


def _assignments(project: Project) -> QuerySet[Assignment]:
    return Assignment.objects.filter(member__project=project)


AGREEMENT = Report("agreement", _agreement, rows=_assignments, max_rows_on_request=1500)
