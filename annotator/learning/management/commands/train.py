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
        lines = [_describe(version) for version in result["versions"]]
        if not lines:
            lines.append("Nothing new has been decided to learn from.")
        self.reply(result, "\n".join(lines + result["notes"]))


def _describe(version: dict[str, Any]) -> str:
    model = ModelKind(version["kind"]).label
    unit = "links"
    if version["lang"]:
        model += f" for {LANGUAGES[version['lang']]}"
        unit = "posts"
    state = Version.State(version["state"]).label
    line = f"{version['version']}: {model}, from {version['examples']} {unit}. {state}."
    if device := version["settings"].get("device"):
        line += f" Trained on the {'CPU' if device == 'cpu' else 'GPU'}."
    control = version["scores"]["control"]
    if control.get("mentions"):
        line += f" F1 {control['f1']:.3f} on {control['posts']} control posts."
    elif control.get("links"):
        line += f" First candidate right for {control['first_right']:.0%} of {control['links']} control links."
    return line
