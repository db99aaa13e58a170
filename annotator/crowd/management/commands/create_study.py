from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from annotator.crowd.models import Study
from annotator.crowd.studies import PROLIFIC, save_study, warnings_about
from annotator.projects import commands
from annotator.projects.countries import country_codes
from annotator.projects.tokens import site_url
from annotator.workflow.stages import Stage

STAGES = {"labeling": Stage.LABEL, "linking": Stage.LINK1}


class Command(commands.Command):
    help = "Open a study for Prolific, or any platform that works by link and completion code. Prints its link."

    def add_arguments(self, parser: CommandParser) -> None:
        many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        parser.add_argument("slug")
        parser.add_argument("--posts", dest="items", metavar="N", type=int, required=True, help="items a participant")
        parser.add_argument("--completion-code", metavar="CODE", required=True)
        for name in Study.CODES[1:]:
            parser.add_argument(f"--{name.replace('_', '-')}", metavar="CODE", help="default: a random one")
        parser.add_argument("--stage", choices=STAGES, default="labeling")
        parser.add_argument("--participants", dest="places", metavar="N", type=int, help="at most; default: 100")
        parser.add_argument("--questions", metavar="N", type=int, help="in the qualification; default: 5")
        parser.add_argument("--pass-mark", type=float, help="default: 0.6")
        parser.add_argument("--name", help="default: the project's")
        parser.add_argument("--consent", metavar="TEXT", help="your part of the consent notice, in Markdown")
        parser.add_argument("--country", metavar="ISO2", help="only events in these countries", **many)
        parser.add_argument("--language", choices=dict(settings.LANGUAGES), help="only these languages", **many)

    def handle(self, slug: str, stage: str, country: list[str], language: list[str], **options: Any) -> None:
        project = commands.project_named(slug)
        names = ("name", "items", "places", "questions", "pass_mark", "consent", *Study.CODES)
        fields = {"name": project.name} | {name: options[name] for name in names if options[name] is not None}
        fields |= {"stage": STAGES[stage], "countries": country_codes(country), "languages": sorted(set(language))}
        study = save_study(Study(project=project, **fields))
        for warning in warnings_about(study):
            self.stderr.write(f"{warning} See `toponymist make_checks --help`.")
        url = site_url() + study.get_absolute_url()
        result = {"url": url, "prolific_url": url + PROLIFIC} | {name: getattr(study, name) for name in Study.CODES}
        self.reply(result, "\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in result.items()))
