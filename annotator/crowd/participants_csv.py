"""A study's participants as CSV, for approving their pay and giving bonuses."""

import csv
from datetime import datetime
from typing import Any

from annotator.crowd.models import Counts, Study
from annotator.crowd.people import PAGE, records
from annotator.projects.models import Member

COLUMNS = [
    "participant_id", "name", "prolific_study_id", "prolific_session_id", "status", "code", "joined_at", "ended_at",
    "items", "skipped", "minutes_on_items", "median_seconds", "qualification_score", "checks", "check_score",
    "agreement", "wrong_suggestions", "wrong_suggestions_accepted", "paused", "set_aside", "earlier_codes",
]  # fmt: skip


def write_participants(study: Study, viewer: Member, file: Any) -> None:
    """No cell needs guarding against formulas: ids and codes start with a letter or digit."""
    table = csv.writer(file)
    table.writerow(COLUMNS)
    everyone = list(study.participants.select_related("member__set_aside").order_by("pk"))
    for start in range(0, len(everyone), PAGE):
        some = everyone[start : start + PAGE]
        for who, work in zip(some, records(viewer, [each.member for each in some]), strict=True):
            batch = who.counts() if who.started_at else Counts(0, 0, 0, 0.0)
            row = [
                who.external_id, who.member.name, who.prolific_study, who.prolific_session, who.step, who.code,
                who.joined_at, who.ended_at, batch.done, batch.skipped, batch.seconds / 60,
                work.seconds, who.qualification, work.checks, work.score, work.agreement, len(work.wrong_suggestions),
                sum(work.wrong_suggestions), bool(who.member.paused), hasattr(who.member, "set_aside"),
                " ".join(who.codes[:-1]),
            ]  # fmt: skip
            table.writerow(map(_cell, row))


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return round(value, 3) if isinstance(value, float) else value
