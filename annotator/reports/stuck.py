"""Items that nobody is left to work on, and why."""

from django.db.models import Count
from django.utils.translation import get_language_info, override

from annotator.projects.models import Event, Member, Project, Role
from annotator.projects.tags import countries
from annotator.workflow.eligibility import ready
from annotator.workflow.stages import PHASES, STAGES, Stage
from annotator.workflow.stranded import beyond_the_team, expected_from_studies, stranded

ROLE_NAMES: dict[str, str] = {Role.ANNOTATOR: "an annotator", Role.META: "a meta-annotator", Role.EXPERT: "an expert"}
# A meta-annotator or admin is offered stranded work on these pages.
STAND_IN_PAGE = {stage: "link" if stage in PHASES else "review" for stage in Stage}


@override("en")
def stuck(project: Project) -> list[dict[str, str]]:
    events = {event.pk: event for event in project.events.all()}
    team = list(project.active_team())
    rows = []
    for stage in Stage:
        role = STAGES[stage].role
        tasks = ready(stranded(project, stage), stage)
        groups = tasks.values_list("event", "lang").annotate(count=Count("pk")).order_by("-count")
        for event_id, lang, count in groups:
            event = events[event_id]
            serving = [member for member in team if member.has_role(role) and member.serves(event)]
            requirement, why = _explain(project, stage, event, lang, serving)
            row = {
                "what": f"{_count_waiting(count, stage)} for {ROLE_NAMES[role]}{requirement}",
                "why": why,
                "event": event.name,
                "stage": str(stage.label),
                "page": STAND_IN_PAGE[stage],
            }
            rows.append(row)
        rows += _waiting_for_workers(project, stage)
    return rows


def _explain(project: Project, stage: Stage, event: Event, lang: str, serving: list[Member]) -> tuple[str, str]:
    """What the missing member needs besides the role, and why the members who serve the event will not do."""
    if not serving:
        requirement = f" for {countries(event.countries)}" if event.countries else ""
        return requirement, "Nobody with that role serves this event."
    if not any(not member.languages or lang in member.languages for member in serving):
        language = get_language_info(lang)["name"]
        return f" who reads {language}", "Nobody with that role serves the language."
    if stage in (Stage.LABEL, Stage.LINK1) or project.small_team:
        return "", "Everyone who serves this event has answered or skipped."
    why = "Everyone who serves this event has skipped, or answered at an earlier stage."
    return "", why + " The setting “small team” lets one person answer at several stages."


def _waiting_for_workers(project: Project, stage: Stage) -> list[dict[str, str]]:
    """Items that only a study's workers can finish. They may never come, so the admin must know."""
    rows = []
    for name, served in expected_from_studies(project, stage):
        count = ready(beyond_the_team(project, stage), stage).filter(served).count()
        if count:
            row = {
                "what": f"{_count_waiting(count, stage)} for the workers of the study “{name}”",
                "why": "Nobody in the team is left for them.",
                "event": "",
                "stage": str(stage.label),
                "page": "studies",
            }
            rows.append(row)
    return rows


def _count_waiting(count: int, stage: Stage) -> str:
    unit = "mention" if stage in PHASES else "post"
    return f"{count:,} {unit}s wait" if count > 1 else f"1 {unit} waits"
