from annotator.projects.models import Member, Project, Role
from annotator.reports.snapshots import Figures, Report, Shown, current
from annotator.workflow.models import Assignment
from annotator.workflow.visibility import visible_answers


def agreement_for(viewer: Member) -> Shown:
    """Overseers who do not annotate all see the same totals, so they share one snapshot."""
    return current(AGREEMENT, viewer.project, annotator=viewer.pk if viewer.has_role(Role.ANNOTATOR) else None)


def _agreement(project: Project, annotator: int | None) -> Figures:
    from annotator.workflow.agreement.figures import agreement  # which imports numpy

    # The roles that the snapshot is kept for, whatever becomes of the member's own meanwhile.
    viewer = Member(pk=annotator, project=project, roles=[Role.META, Role.ANNOTATOR] if annotator else [Role.META])
    return agreement(visible_answers(viewer, in_totals=True))


AGREEMENT = Report("agreement", _agreement, lambda project: Assignment.objects.filter(member__project=project), 1500)
