"""What a worker does for each kind of job. Each can run twice without harm."""

from annotator.crowd.tasks import set_aside
from annotator.experiments.tasks import experiment
from annotator.gazetteer.tasks import load_gazetteer
from annotator.jobs.running import Work
from annotator.learning import tasks as learning
from annotator.operations.removal import import_or_undo
from annotator.releases.tasks import release
from annotator.reports.tasks import figures
from annotator.site.administration.pins import run_resend_unresolvable
from annotator.site.administration.project_settings import run_resize
from annotator.site.administration.reopening import run_resend
from annotator.site.administration.types import run_merge

WORK: dict[str, Work] = {
    "import": import_or_undo,
    "load_gazetteer": load_gazetteer,
    "suggest": learning.suggest,
    "train": learning.train,
    "weights": learning.download,
    "reorder": learning.reorder,
    "start_from": learning.start_from,
    "set_aside": set_aside,
    "release": release,
    "experiment": experiment,
    "figures": figures,
    "merge_types": run_merge,
    "slots": run_resize,
    "resend": run_resend,
    "resend_unresolvable": run_resend_unresolvable,
}
