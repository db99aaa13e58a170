import shutil
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from annotator.learning import registry
from annotator.learning.models import LANGUAGES, ModelKind
from annotator.projects import commands


class Command(commands.Command):
    help = "Write the fine-tuned transformer that is in use to a folder that `transformers` can load."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
        parser.add_argument("--lang", choices=list(LANGUAGES), default="en")

    def handle(self, slug: str, out: Path, lang: str, **options: Any) -> None:
        version = registry.current(commands.project_named(slug), ModelKind.TRANSFORMER, lang)
        if not version:
            raise CommandError(f"No fine-tuned transformer for {LANGUAGES[lang]} is in use. Run `toponymist train`.")
        if out.exists() and any(out.iterdir()):
            raise CommandError(f"{out} is not empty.")
        with registry.unpacked(version.file) as folder:
            shutil.copytree(folder, out, dirs_exist_ok=True)
        self.reply({"version": str(version), "out": str(out)}, f"Wrote {version} to {out}.")
