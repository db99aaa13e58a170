from typing import Any

from django.core.management import CommandParser

from annotator.jobs.running import run_now
from annotator.learning import training
from annotator.learning.models import LANGUAGES, ModelKind, Version
from annotator.learning.tasks import train
from annotator.projects import commands


class Command(commands.Command):
    help = "Train the taggers and the link ranker on what is decided now, and wait for them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--start-from", metavar="SLUG", help="first take over this project's models")
        parser.add_argument("--quick", action="store_true", help="leave out the transformers, and take seconds")

    def handle(self, slug: str, start_from: str | None, quick: bool, **options: Any) -> None:
        project = commands.project_named(slug)
        if start_from:
            training.start_from(commands.project_named(start_from), project)
        result = run_now("train", train, project, {"quick": True} if quick else {})
        lines = [_in_words(version) for version in result["versions"]] or [
            "Nothing new has been decided to learn from."
        ]
        self.reply(result, "\n".join([*lines, *result["notes"]]))


def _in_words(version: dict[str, Any]) -> str:
    what = " for ".join(filter(None, [ModelKind(version["kind"]).label, LANGUAGES.get(version["lang"])]))
    control, unit = version["scores"]["control"], "posts" if version["lang"] else "links"
    said = f"{version['version']}: {what}, from {version['examples']} {unit}. {Version.State(version['state']).label}."
    if device := version["settings"].get("device"):
        said += f" Trained on the {'CPU' if device == 'cpu' else 'GPU'}."
    if control.get("mentions"):
        return f"{said} F1 {control['f1']:.3f} on {control['posts']} control posts."
    if control.get("links"):
        return f"{said} First candidate right for {control['first_right']:.0%} of {control['links']} control links."
    return said
