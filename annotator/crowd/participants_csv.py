"""A study's participants as CSV, for approving their pay and giving bonuses."""

import csv
from datetime import datetime
from typing import Any

from annotator.crowd.models import Counts, Participant, Study
from annotator.crowd.performance import PAGE_SIZE, Performance, performances
from annotator.projects.models import Member
from modelserver.slicing import slices

COLUMNS = [
    "participant_id", "name", "prolific_study_id", "prolific_session_id", "status", "code", "joined_at", "ended_at",
    "items", "skipped", "minutes_on_items", "median_seconds", "qualification_score", "checks", "check_score",
    "agreement", "wrong_suggestions", "wrong_suggestions_accepted", "paused", "set_aside", "earlier_codes",
]  # fmt: skip


def write_participants(study: Study, viewer: Member, file: Any) -> None:
    """No cell needs guarding against formulas, since ids and codes start with a letter or digit."""
    table = csv.DictWriter(file, COLUMNS)
    table.writeheader()
    everyone = study.participants.select_related("member__set_aside").order_by("pk")
    for participants in slices(everyone, PAGE_SIZE):
        members = [participant.member for participant in participants]
        for participant, performance in zip(participants, performances(viewer, members), strict=True):
            row = _row(participant, performance)
            table.writerow({column: _cell(value) for column, value in row.items()})


def _row(participant: Participant, performance: Performance) -> dict[str, Any]:
    batch = participant.counts() if participant.started_at else Counts(0, 0, 0, 0.0)
    return {
        "participant_id": participant.external_id,
        "name": participant.member.name,
        "prolific_study_id": participant.prolific_study,
        "prolific_session_id": participant.prolific_session,
        "status": participant.step,
        "code": participant.code,
        "joined_at": participant.joined_at,
        "ended_at": participant.ended_at,
        "items": batch.done,
        "skipped": batch.skipped,
        "minutes_on_items": batch.seconds / 60,
        "median_seconds": performance.seconds,
        "qualification_score": participant.qualification,
        "checks": performance.checks,
        "check_score": performance.score,
        "agreement": performance.agreement,
        "wrong_suggestions": len(performance.wrong_suggestions),
        "wrong_suggestions_accepted": sum(performance.wrong_suggestions),
        "paused": bool(participant.member.paused),
        "set_aside": hasattr(participant.member, "set_aside"),
        "earlier_codes": " ".join(participant.codes[:-1]),
    }


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, float):
        return round(value, 3)
    return value
