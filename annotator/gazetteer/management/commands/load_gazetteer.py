from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.gazetteer.tasks import load_gazetteer
from annotator.jobs.running import run_now
from annotator.projects import commands


class Command(commands.Command):
    help = "Add a GeoNames dump (.zip or .txt) or an OpenStreetMap extract (.osm.pbf) to a project's gazetteers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path)

    def handle(self, slug: str, file: Path, **options: Any) -> None:
        args = {"path": str(file.resolve(strict=True)), "name": file.name}
        result = run_now("load_gazetteer", load_gazetteer, commands.project_named(slug), args)
        self.reply(result, f"Loaded {result['places']:,} places from {file.name}.")
