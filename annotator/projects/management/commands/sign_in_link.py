from typing import Any

from django.core.management import CommandError, CommandParser

from annotator.projects import commands
from annotator.projects.authority import account_named
from annotator.projects.tokens import new_sign_in_path, site_url


class Command(commands.Command):
    help = "Print a new one-time sign-in link for an account."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--operator", action="store_true", help="also make this account an operator")

    def handle(self, user: str, operator: bool, **options: Any) -> None:
        account = account_named(user)
        if account is None:
            raise CommandError(f"There is no account {user!r}. add_member makes one.")
        if operator:
            account.is_superuser = True
            account.save(update_fields=["is_superuser"])
        url = site_url() + new_sign_in_path(account)
        self.reply({"sign_in_url": url}, url)
