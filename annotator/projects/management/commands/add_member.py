from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from annotator.projects import commands
from annotator.projects.models import Role
from annotator.projects.services import add_member
from annotator.projects.tokens import new_sign_in_path, new_token, site_url


class Command(commands.Command):
    help = "Add a person to a project, or give a member more roles. Prints a one-time sign-in link and an API token."

    def add_arguments(self, parser: CommandParser) -> None:
        many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        parser.add_argument("slug")
        parser.add_argument("user")
        parser.add_argument("--role", choices=Role.values, required=True, **many)
        parser.add_argument("--country", metavar="ISO2", help="serve only events in these countries", **many)
        parser.add_argument("--language", choices=dict(settings.LANGUAGES), help="serve only these languages", **many)

    def handle(self, slug: str, user: str, **options: Any) -> None:
        project = commands.project_named(slug)
        member = add_member(project, user, options["role"], options["country"], options["language"])
        assert member.user
        url, token = site_url() + new_sign_in_path(member.user), new_token(member.user)
        self.reply({"sign_in_url": url, "token": token}, f"Sign-in link (works once): {url}\nAPI token: {token}")
