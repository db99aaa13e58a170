"""The five stages that an item can wait at, and all that differs between them."""

from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Member, Role


class Stage(models.TextChoices):
    LABEL = "label", _("Labelling")
    REVIEW = "review", _("Review")
    LINK1 = "link1", _("Linking, phase 1")
    LINK2 = "link2", _("Linking, phase 2")
    LINK3 = "link3", _("Linking, phase 3")


class StageRules(NamedTuple):
    role: Role
    slots: int | None  # None: as many as the project's annotators a post
    phase: int | None  # None: the item is a post, not a mention
    blind: bool  # whether people answer alone, or are shown the earlier stages' answers
    next_stage: Stage | None  # where an item goes that this stage cannot decide


STAGES: dict[str, StageRules] = {
    Stage.LABEL: StageRules(Role.ANNOTATOR, slots=None, phase=None, blind=True, next_stage=Stage.REVIEW),
    # A reviewed post gets another review if a correction to it comes into doubt.
    Stage.REVIEW: StageRules(Role.META, slots=1, phase=None, blind=False, next_stage=Stage.REVIEW),
    Stage.LINK1: StageRules(Role.ANNOTATOR, slots=2, phase=1, blind=True, next_stage=Stage.LINK2),
    Stage.LINK2: StageRules(Role.META, slots=1, phase=2, blind=False, next_stage=Stage.LINK3),
    Stage.LINK3: StageRules(Role.EXPERT, slots=1, phase=3, blind=False, next_stage=None),
}

# For queries, which filter by lists of stages.
BLIND_STAGES = [stage for stage, rules in STAGES.items() if rules.blind]
PHASES = {stage: rules.phase for stage, rules in STAGES.items() if rules.phase}


def stages_of_same_item(stage: str) -> list[str]:
    """The stages of a post, or those of a mention, in order."""
    return [other for other in STAGES if (other in PHASES) == (stage in PHASES)]


def stages_before(stage: str) -> list[str]:
    stages = stages_of_same_item(stage)
    return stages[: stages.index(stage)]


def may_work_at(member: Member, stage: str) -> bool:
    """Meta-annotators and admins stand in at the later stages when nobody else is left."""
    rules = STAGES[stage]
    return member.has_role(rules.role) or (member.oversees and not rules.blind)
