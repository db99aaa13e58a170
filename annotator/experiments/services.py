"""The command and the job run an experiment in the same way."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError

from annotator.jobs.models import Job
from annotator.jobs.queueing import start
from annotator.projects.access import log
from annotator.projects.models import Member
from annotator.releases.models import FULL, Release
from modelserver.experiments.corpus import SPLITS, read_release
from modelserver.experiments.systems import ExperimentError, check_transfer, checked
from modelserver.experiments.transfer import Transfer
from modelserver.progress import Progress

SPLIT_FILES = [f"{split}.jsonl" for split in SPLITS]


@dataclass(frozen=True)
class Plan:
    model: str
    settings: dict[str, Any] = field(default_factory=dict)  # only those that were asked for
    events: list[str] = field(default_factory=list)
    language: str = ""
    transfer: str = ""
    source_events: list[str] = field(default_factory=list)

    def check(self, other_release: bool) -> None:
        if bool(self.transfer) != bool(other_release or self.source_events):
            raise ValidationError("Transfer needs both a kind and a source: another release, or some events.")
        with as_validation_errors():
            checked(self.settings)
            check_transfer(self.model, self.transfer)


@contextlib.contextmanager
def as_validation_errors() -> Iterator[None]:
    try:
        yield
    except ExperimentError as error:
        raise ValidationError(str(error)) from error


def run_plan(plan: Plan, folder: Path, source: Path | None, progress: Progress) -> dict[str, Any]:
    """`source` is the release to transfer from, if it is another one."""
    # These bring in numpy, which would slow every start-up.
    from annotator.experiments.resources import RESOURCES
    from modelserver.experiments.running import run

    plan.check(bool(source))
    with as_validation_errors():
        corpus = read_release(folder, plan.events, plan.language)
        transfer = None
        if plan.transfer:
            transfer = Transfer(plan.transfer, read_release(source or folder, plan.source_events))
            if not source:
                corpus = corpus.where(lambda post: post.event not in plan.source_events)
        return run(corpus, plan.model, plan.settings, RESOURCES, transfer, progress)


def score_predictions(folder: Path, events: list[str], language: str, file: Path, linking: bool) -> dict[str, Any]:
    from modelserver.experiments.running import score_file

    with as_validation_errors():
        return score_file(read_release(folder, events, language), file, linking)


def request_experiment(member: Member, release: Release, plan: Plan, source: Release | None) -> Job:
    log(member, f"Asked for the experiment {plan.model} on release {release}")
    args = {"release": release.pk, "source": source and source.pk, "plan": asdict(plan)}
    return start("experiment", member.project, args, by=member)


def store_result(folder: Path, result: dict[str, Any]) -> Release | None:
    """Store the result with this installation's release whose splits are the folder's, if there is one."""
    sums = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in SPLIT_FILES}
    slug, _, version = result["release"].partition(" ")
    for release in Release.objects.filter(about__project=slug, version=version):
        if all(release.files[FULL][name]["sha256"] == sums[name] for name in sums):
            if not any(kept.result == result for kept in release.experiments.all()):
                release.experiments.create(result=result)
            return release
    return None
