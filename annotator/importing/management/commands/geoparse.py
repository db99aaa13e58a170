import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.management import CommandError, CommandParser

from annotator.importing.options import Options
from annotator.importing.reading.reader import Item, Reader
from annotator.importing.reading.rows import LeftOut, Rejected, Row
from annotator.learning.geoparsing import ProjectModels
from annotator.learning.models import LANGUAGES
from annotator.projects import commands
from modelserver.geoparser import Text


class Command(commands.Command):
    help = "Find and link the places in a file's posts, and print JSONL, a line a post. Nothing is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", help="in any format that import_posts reads")
        parser.add_argument("--event", default="", metavar="NAME", help="its countries, area and links are used")
        parser.add_argument("--keep-mentions", action="store_true", help="link the file's own spans")
        parser.add_argument("--quick", action="store_true", help="leave out the transformers")
        parser.add_argument("--encoding", default="utf-8")

    def handle(self, slug: str, file: str, event: str, keep_mentions: bool, quick: bool, **options: Any) -> None:
        project = commands.project_named(slug)
        self.rejected = 0
        labels = "suggest" if keep_mentions else "ignore"
        read_options = Options(event=event, labels=labels, encoding=options["encoding"])
        read_options.check(project)
        if event and not project.events.filter(name=event).exists():
            self.stderr.write(f"The project has no event {event!r}, so only the file says where it is.")
        reader = Reader(read_options, read_options.type_codes(project), keep_untyped=True)
        models = ProjectModels(project, use_transformers=not quick, download=LANGUAGES)
        records = models.geoparse(self._texts(reader.path(file), keep_mentions))
        if self.as_json:
            self.reply({"posts": list(records)}, "")
        else:
            for record in records:
                self.stdout.write(json.dumps(record))
        for lang, tagger in models.loaded.items():
            problems = [tagger.transformer.why_no_base, *tagger.transformer.broken.values()]
            self.stderr.write(" ".join([f"{LANGUAGES[lang]} was tagged by {tagger.source}.", *problems]).strip())
        if self.rejected:
            raise CommandError(f"Rows that could not be read: {self.rejected}.")

    def _texts(self, items: Iterable[Item], keep_mentions: bool) -> Iterator[Text]:
        for item in items:
            if isinstance(item, Row):
                for repair in item.repairs:
                    self._warn(item, repair)
                if item.text:
                    spans = sorted(mark.span for mark in item.marks) if keep_mentions else None
                    yield Text(item.external_id, item.text, item.event, spans)
                else:
                    self.rejected += 1
                    self._warn(item, "The row has no text.")
            elif isinstance(item, Rejected):
                self.rejected += 1
                self._warn(item, item.reason)
            elif isinstance(item, LeftOut):
                self._warn(item, item.reason)

    def _warn(self, item: Row | Rejected | LeftOut, message: str) -> None:
        self.stderr.write(f"{item.file}, line {item.line}: {message}")
