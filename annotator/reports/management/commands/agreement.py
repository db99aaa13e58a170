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
        labeling = result["labeling"]
        linking = result["linking"]
        decisions = linking["by_decision"]
        sections = [
            _section(f"Labelling, over {labeling['posts']:,} posts", labeling),
            _section(f"Linking in phase 1, over {linking['mentions']:,} mentions", linking),
            _section(f"Linking in phase 1, over {decisions['decisions']:,} distinct decisions", decisions),
        ]
        self.reply(result, "\n\n".join(sections))


def _section(heading: str, figures: Figures) -> str:
    lines = [heading]
    for name in figures:
        if name in TITLES:
            lines.append(f"  {TITLES[name]:<30} {_value(figures, name)}")
    return "\n".join(lines)


def _value(figures: Figures, name: str) -> str:
    if figures[name] is None:
        return f"undefined. {figures['undefined'][name]}"
    text = f"{figures[name]:.3f}"
    if interval := figures["intervals"][name]:
        low, high = interval
        text += f"  (95%: {low:.3f} to {high:.3f})"
    return text
