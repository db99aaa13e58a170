"""Items that nobody is left for: why, and offering skipped ones again."""

from django.db.models import Count
from django.utils.translation import get_language_info, override

from annotator.projects.models import Project, Role
from annotator.projects.tags import countries
from annotator.workflow.eligibility import ready
from annotator.workflow.models import Assignment
from annotator.workflow.stages import PHASES, STAGES, Stage
from annotator.workflow.stranded import beyond_the_team, expected_from_studies, stranded

State = Assignment.State
WHO: dict[str, str] = {Role.ANNOTATOR: "an annotator", Role.META: "a meta-annotator", Role.EXPERT: "an expert"}
# A meta-annotator or admin is offered stranded work on these pages.
STAND_IN_PAGE = {stage: "link" if stage in PHASES else "review" for stage in Stage}


@override("en")
def stuck(project: Project) -> list[dict[str, str]]:
    events = {event.pk: event for event in project.events.all()}
    team, rows = list(project.active_team()), []
    for stage in Stage:
        role = STAGES[stage].role
        groups = (
            ready(stranded(project, stage), stage).values_list("event", "lang").annotate(n=Count("pk")).order_by("-n")
        )
        for event_id, lang, count in groups:
            event = events[event_id]
            what = _waiting(count, stage)
            serving = [member for member in team if member.has_role(role) and member.serves(event)]
            if not serving:
                whom = f" for {countries(event.countries)}" if event.countries else ""
                why = "Nobody with that role serves this event."
            elif not any(lang in (member.languages or [lang]) for member in serving):
                whom = f" who reads {get_language_info(lang)['name']}"
                why = "Nobody with that role serves the language."
            elif stage in (Stage.LABEL, Stage.LINK1) or project.small_team:
                whom, why = "", "Everyone who serves this event has answered or skipped."
            else:
                whom, why = "", "Everyone who serves this event has skipped, or answered at an earlier stage."
                why += " The setting “small team” lets one person answer at several stages."
            where = {"event": event.name, "stage": str(stage.label), "page": STAND_IN_PAGE[stage]}
            rows.append({"what": f"{what} for {WHO[role]}{whom}", "why": why, **where})
        rows += _waiting_for_workers(project, stage)
    return rows


def _waiting_for_workers(project: Project, stage: Stage) -> list[dict[str, str]]:
    """Items that only a study's workers can finish. They may never come, so the admin must know."""
    rows = []
    for name, served in expected_from_studies(project, stage):
        count = ready(beyond_the_team(project, stage), stage).filter(served).count()
        if count:
            rows.append({
                "what": f"{_waiting(count, stage)} for the workers of the study “{name}”",
                "why": "Nobody in the team is left for them.",
                "event": "",
                "stage": str(stage.label),
                "page": "studies",
            })  # fmt: skip
    return rows


def _waiting(count: int, stage: Stage) -> str:
    unit = "mention" if stage in PHASES else "post"
    return f"{count:,} {unit}s wait" if count > 1 else f"1 {unit} waits"
