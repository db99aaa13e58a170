from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.experiments import arguments
from annotator.experiments.reports import as_markdown
from annotator.experiments.services import Plan, run_plan, score_predictions, store_result
from annotator.projects import commands
from modelserver.experiments.systems import OPTIONS, SYSTEMS, TRANSFERS, Settings, flag


class Command(commands.Command):
    help = "Train a system on a release's train split, choose on dev, and score test."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        events: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "EVENT"}
        add("folder", metavar="RELEASE_DIR", type=Path)
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--model", choices=SYSTEMS)
        what.add_argument("--score-tags", metavar="FILE", type=Path, help="score another system's mentions instead")
        what.add_argument("--score-links", metavar="FILE", type=Path, help="score another system's toponyms instead")
        add("--events", help="use only these", **events)
        add("--language", choices=["en", "ar"], default="", help="use only the posts in this language")
        add("--transfer", choices=TRANSFERS, default="", help="first train on a source, and carry this much over")
        add("--source", metavar="DIR", type=Path, help="another release to transfer from")
        add("--source-events", help="the source's events; with no --source, this release's", **events)
        arguments.add_settings(parser, OPTIONS, Settings())

    def handle(self, folder: Path, model: str | None, events: list[str], language: str, **options: Any) -> None:
        given = arguments.given_settings(options)
        if model:
            if unused := [flag(name) for name in given if name not in SYSTEMS[model].uses]:
                self.stderr.write(f"{model} has no use for {', '.join(unused)}.")
            plan = Plan(model, given, events, language, options["transfer"], options["source_events"])
            result = run_plan(plan, folder, options["source"], arguments.on_stderr())
        else:
            file = options["score_tags"] or options["score_links"]
            result = score_predictions(folder, events, language, file, linking=bool(options["score_links"]))
        self.reply(result, as_markdown([result]))
        if release := store_result(folder, result):
            self.stderr.write(f"The result is also kept on the page of release {release}.")
