from typing import Any

from django.core.management import CommandParser

from annotator.projects import commands
from annotator.workflow.agreement.figures import project_agreement
from annotator.workflow.agreement.tally import Figures
from annotator.workflow.agreement.titles import TITLES


class Command(commands.Command):
    help = "How far the annotators agree. With --json, also by pair, type and event."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, slug: str, **options: Any) -> None:
        result = project_agreement(commands.project_named(slug))
        labeling, linking, decisions = result["labeling"], result["linking"], result["linking"]["by_decision"]
        sections = [
            _section(f"Labelling, over {labeling['posts']:,} posts", labeling),
            _section(f"Linking in phase 1, over {linking['mentions']:,} mentions", linking),
            _section(f"Linking in phase 1, over {decisions['decisions']:,} distinct decisions", decisions),
        ]
        self.reply(result, "\n\n".join(sections))


def _section(heading: str, figures: Figures) -> str:
    return "\n".join(
        [heading, *(f"  {TITLES[name]:<30} {_value(figures, name)}" for name in figures if name in TITLES)]
    )


def _value(figures: Figures, name: str) -> str:
    if figures[name] is None:
        return f"undefined. {figures['undefined'][name]}"
    interval = figures["intervals"][name]
    return f"{figures[name]:.3f}" + (f"  (95%: {interval[0]:.3f} to {interval[1]:.3f})" if interval else "")
