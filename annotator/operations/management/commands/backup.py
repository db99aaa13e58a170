from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotator.operations.backup import back_up, summary
from annotator.projects import commands


class Command(commands.Command):
    help = "Write the database and the stored files to one archive. People can go on working."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a new file, or a folder that is to get one named after the time")

    def prepare(self) -> None:
        """Not upgraded first: the backup is there in case the upgrade goes wrong."""
        if not MigrationRecorder(connection).has_table():
            super().prepare()

    def show_step(self, done: int, total: int, message: str = "") -> None:
        self.stderr.write(message, style_func=str)

    def handle(self, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"toponymist-{timezone.now():%Y%m%d-%H%M%S}.zip"
        manifest = back_up(path, self.show_step)
        contents, in_words = summary(manifest)
        self.reply({"path": str(path), **contents}, f"Wrote {in_words} to {path}.")
