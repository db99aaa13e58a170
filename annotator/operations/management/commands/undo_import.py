from typing import Any

from django.core.management import CommandError, CommandParser

from annotator.importing.import_report import removal_in_words
from annotator.jobs.running import run_now
from annotator.operations.removal import import_or_undo
from annotator.projects import commands


class Command(commands.Command):
    help = "Delete the posts that an import added, and take back the labels that it put on others."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("number", type=int, help="the import's number, as import_posts and the page give it")
        parser.add_argument("--force", action="store_true", help="also delete posts that people have worked on")

    def handle(self, slug: str, number: int, force: bool, **options: Any) -> None:
        project = commands.project_named(slug)
        import_ = project.imports.filter(number=number).exclude(started_at=None).first()
        if not import_:
            raise CommandError(f"The project has no import {number}.")
        result = run_now("import", import_or_undo, project, {"import": import_.pk, "undo": True, "force": force})
        self.reply(result, removal_in_words(result))
