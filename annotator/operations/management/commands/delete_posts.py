from typing import Any

from django.core.management import CommandError, CommandParser

from annotator.importing.import_report import removal_in_words
from annotator.operations.removal import delete_posts, find_posts
from annotator.projects import commands


class Command(commands.Command):
    help = "Delete posts for good, with the work done on them, and list the releases that hold them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("ids", nargs="*", metavar="ID", help="a post's own id")
        parser.add_argument("--handle", default="", help="every post that names or retweets this account")

    def handle(self, slug: str, ids: list[str], handle: str, **options: Any) -> None:
        project = commands.project_named(slug)
        if not ids and not handle:
            raise CommandError("Give the posts' ids, or --handle.")
        result = delete_posts(project, find_posts(project, ids, handle))
        self.reply(result, removal_in_words(result))
