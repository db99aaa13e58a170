"""What a release says about itself: the facts in its manifest, and the data card that is made from them."""

import re

from django.db.models import Max
from django.template.loader import render_to_string

from annotator.projects.models import Project
from annotator.releases import summaries
from annotator.releases.annotations import any_admin
from annotator.releases.models import IDS_ONLY
from annotator.releases.options import SPLITS, Options
from annotator.releases.records import Json
from annotator.releases.scrubbing import Scrubber
from annotator.workflow.agreement.figures import agreement
from annotator.workflow.visibility import visible_answers
from modelserver.text.masking import mask, mask_contacts

FORMAT_VERSION = 1


def describe(project: Project, version: str, options: Options, counts: Json, scrubber: Scrubber) -> Json:
    """Nothing here comes from the clock or from a row's number, so the same data gives the same bytes."""
    guidelines = project.guidelines.filter(version=project.guidelines_version).first()
    last_decided = project.posts.filter(decided_at__isnull=False).aggregate(at=Max("decided_at"))["at"]
    titles = scrubber.event_titles
    events = []
    for event in project.events.all():
        if titles[event.name] in counts["posts_by"]["event"]:
            events.append({"name": titles[event.name], "countries": event.countries})
    return {
        "format_version": FORMAT_VERSION,
        "project": scrubber.title(project.slug),
        "name": scrubber.title(project.name),
        "version": version,
        "year": (last_decided or project.created_at).year,
        "authors": mask(options.authors),
        "licence": mask_contacts(options.licence),
        "notes": scrubber.prose(options.notes),
        "split": _describe_split(options, titles),
        "raw_annotations": options.annotations,
        "protocol": {
            "annotators": project.annotators,
            "disputes": project.disputes,
            "control_share": project.control_share,
            "small_team": project.small_team,
            "guidelines_version": project.guidelines_version,
            "guidelines": scrubber.prose(guidelines.text if guidelines else ""),
        },
        "types": _describe_types(project, scrubber),
        "events": sorted(events, key=str),
        **counts,
        "agreement": _agreement(project),
    }


def _describe_split(options: Options, event_titles: dict[str, str]) -> Json:
    if not options.dev_events and not options.test_events:
        return {"scheme": options.split, "shares": options.shares}
    return {
        "scheme": options.split,
        "dev_events": [event_titles[name] for name in options.dev_events],
        "test_events": [event_titles[name] for name in options.test_events],
    }


def _describe_types(project: Project, scrubber: Scrubber) -> list[Json]:
    return [
        {
            "code": location_type.code,
            "name": location_type.name,
            "levels": location_type.levels,
            "definition": scrubber.prose(location_type.definition),
        }
        for location_type in project.types_by_code.values()
    ]


def _agreement(project: Project) -> Json:
    """Items that wait for a later stage count too: they are the ones on which people disagreed."""
    measured = agreement(visible_answers(any_admin(project), in_totals=True))
    figures: Json = {stage: {} for stage in measured}
    for stage, measure, _, unit in summaries.AGREEMENT:
        value = measured[stage][measure]
        # Rounded, because the last digits depend on the order in which the answers were summed.
        figures[stage][measure] = None if value is None else round(value, 4)
        figures[stage][unit] = measured[stage][unit]
    return figures


def for_edition(about: Json, edition: str) -> Json:
    """The ids-only edition goes without the guidelines and the types' definitions, which may quote posts."""
    if edition == IDS_ONLY:
        types = [location_type | {"definition": ""} for location_type in about["types"]]
        protocol = about["protocol"] | {"guidelines": ""}
        about = about | {"types": types, "protocol": protocol}
    return about | {"edition": edition}


def data_card(about: Json) -> str:
    is_licence_id = re.fullmatch(r"[A-Za-z][\w.-]*", about["licence"])
    context = {
        **about,
        **summaries.sections(about),
        "steps": summaries.steps(about["work"]),
        "ids_only": about["edition"] == IDS_ONLY,
        "shares": "/".join(map(str, about["split"].get("shares", ()))),
        # Hugging Face refuses to load a split that has no rows.
        "filled_splits": [split for split in SPLITS if about["posts"][split]],
        "hub_licence": about["licence"].lower() if is_licence_id else "other",
    }
    card = render_to_string("releases/card.md", context)
    # The template's tags leave runs of empty lines.
    return re.sub(r"\n{3,}", "\n\n", card).strip() + "\n"
