from typing import Any

from django.core.management import CommandParser

from annotator.projects import commands
from annotator.projects.models import Project
from annotator.projects.services import create_project
from annotator.projects.typesets import type_set


class Command(commands.Command):
    help = "Create a project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--name", help="the name on its pages (default: the slug)")
        parser.add_argument("--types", default="crisis", metavar="crisis|idrisi|FILE")
        parser.add_argument("--annotators", type=int, default=3, help="how many people label each post")
        parser.add_argument("--disputes", choices=Project.Disputes.values, default="review")
        parser.add_argument("--control-share", type=float, default=0.1)
        parser.add_argument("--order", choices=Project.Order.values, default="active")
        parser.add_argument("--small-team", action="store_true", help="let one person act in several stages")

    def handle(self, slug: str, **options: Any) -> None:
        fields = {name: options[name] for name in ("annotators", "disputes", "control_share", "order", "small_team")}
        project = create_project(slug, type_set(options["types"]), name=options["name"] or slug, **fields)
        self.reply(
            {"slug": slug, "types": list(project.types_by_code), **fields},
            f"Created {slug}. Next: toponymist add_member {slug} YOUR_NAME --role admin",
        )
