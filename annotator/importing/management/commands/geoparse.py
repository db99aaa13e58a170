import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.management import CommandError, CommandParser

from annotator.importing.options import Options
from annotator.importing.reading.reader import Item, Reader
from annotator.importing.reading.rows import LeftOut, Rejected, Row
from annotator.learning.geoparsing import Geoparser, Text
from annotator.learning.models import LANGUAGES
from annotator.projects import commands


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
        project, self.rejected = commands.project_named(slug), 0
        reading = Options(event=event, labels="suggest" if keep_mentions else "ignore", encoding=options["encoding"])
        reading.check(project)
        geoparser = Geoparser(project, network=not quick)
        if event and event not in geoparser.events:
            self.stderr.write(f"The project has no event {event!r}, so only the file says where it is.")
        reader = Reader(reading, reading.type_codes(project), keep_untyped=True)
        lines = geoparser.lines(self._texts(reader.path(file), keep_mentions))
        if self.as_json:
            self.reply({"posts": list(lines)}, "")
        for line in lines:
            self.stdout.write(json.dumps(line))
        for lang, tagger in geoparser.taggers.items():
            why = [tagger.no_weights, *tagger.broken.values()]
            self.stderr.write(" ".join([f"{LANGUAGES[lang]} was tagged by {tagger.source}.", *why]).strip())
        if self.rejected:
            raise CommandError(f"Rows that could not be read: {self.rejected}.")

    def _texts(self, items: Iterable[Item], keep_mentions: bool) -> Iterator[Text]:
        for item in items:
            if isinstance(item, Row):
                for repair in item.repairs:
                    self.stderr.write(f"{item.file}, line {item.line}: {repair}")
                if item.text:
                    spans = sorted(mark.span for mark in item.marks) if keep_mentions else None
                    yield Text(item.external_id, item.text, item.event, spans)
                    continue
                item = Rejected(item.file, item.line, "The row has no text.")
            if isinstance(item, Rejected):
                self.rejected += 1
            if isinstance(item, Rejected | LeftOut):
                self.stderr.write(f"{item.file}, line {item.line}: {item.reason}")
