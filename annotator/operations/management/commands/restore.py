from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.operations.backup import summary
from annotator.operations.restore import restore
from annotator.projects import commands


class Command(commands.Command):
    help = "Load an archive that `backup` wrote, from SQLite or PostgreSQL and from this or an earlier version."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--replace", action="store_true", help="delete what this installation holds now")

    def show_step(self, done: int, total: int, message: str = "") -> None:
        self.stderr.write(message, style_func=str)

    def handle(self, path: Path, replace: bool, **options: Any) -> None:
        manifest = restore(path, replace, self.show_step)
        contents, in_words = summary(manifest)
        message = f"Restored {in_words}, as of {contents['created_at']}."
        self.reply(contents, f"{message} If they are another installation's, restart any web server that is running.")
