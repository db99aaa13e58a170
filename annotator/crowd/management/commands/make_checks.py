from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandParser

from annotator.crowd.forms import ChecksForm
from annotator.crowd.making_checks import SOURCES, make_checks
from annotator.crowd.management.commands.create_study import STAGES
from annotator.projects import commands


class Command(commands.Command):
    help = "Turn decided items, drawn at random, into check questions and practice items."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--stage", choices=STAGES, default="labeling")
        parser.add_argument("--from", dest="sources", nargs="+", choices=SOURCES, default=list(SOURCES))
        parser.add_argument("--count", type=int, default=40, help="hidden checks; default: 40")
        parser.add_argument("--practice", type=int, default=5, help="items whose answer is shown; default: 5")

    def handle(self, slug: str, stage: str, **options: Any) -> None:
        form = ChecksForm(options | {"stage": STAGES[stage]})
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        made = make_checks(commands.project_named(slug), **form.cleaned_data)
        practice = sum(check.practice for check in made)
        result = {"checks": len(made) - practice, "practice": practice}
        self.reply(result, f"Hidden checks made: {result['checks']}. Practice items made: {practice}.")
