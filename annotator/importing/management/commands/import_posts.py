import shlex
import sys
from argparse import ArgumentTypeError
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from annotator.importing.chunks import Chunk
from annotator.importing.import_report import report, summary
from annotator.importing.options import CHOICES, Options
from annotator.importing.reading.files import companion_name, sort_out
from annotator.importing.reading.rows import LeftOut
from annotator.importing.tasks import run_import
from annotator.jobs.running import run_now
from annotator.posts.models import Import, ImportNote
from annotator.projects import commands

SHOWN = 10


def pair(text: str) -> tuple[str, str]:
    if "=" not in text:
        raise ArgumentTypeError(f"{text!r} has no = in it")
    left, _, right = text.rpartition("=")
    return left.strip(), right.strip()


class Command(commands.Command):
    help = "Import posts, and any labels on them. Exits with status 1 if a row was rejected; the others are stored."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
        add("slug")
        add("files", nargs="+", type=Path, metavar="FILE", help="a file, an archive or a folder")
        add("--event", metavar="NAME", help="default: the row's own, or else the file's name")
        add("--country", dest="countries", metavar="ISO2", help="where the event took place", **many)
        add("--labels", choices=CHOICES["labels"], help="what the file's own labels become (default: suggest)")
        add("--annotator", metavar="NAME", help="who made labels that name nobody (default: the file's name)")
        add("--map", dest="types", type=pair, metavar="THEIRS=OURS", help="a type; THEIRS= leaves it out", **many)
        add("--encoding", help="such as windows-1256 (default: UTF-8, or as a byte-order mark says)")
        add("--column", dest="columns", type=pair, metavar="WHAT=NAME", help="text, id, date, event or labels", **many)
        add("--dates", choices=CHOICES["dates"][1:], help="whether 01/02/2024 has its day or its month first")
        add("--offsets", choices=CHOICES["offsets"][1:], help="what the labels' offsets count")
        add("--copies", choices=CHOICES["copies"], help="how many copies of a text people are given (default: one)")
        add("--restore", action="store_true", help="also take posts that an admin deleted")
        add("--keyword", dest="keywords", metavar="WORD", help="take only posts with one of these", **many)
        add("--language", dest="languages", metavar="CODE", help="take only posts in these, such as en or ar", **many)
        add("--since", metavar="DATE", help="take only posts from this day on, such as 2020-08-04")
        add("--until", metavar="DATE", help="take only posts up to and on this day")
        add("--sample", type=int, metavar="N", help="take only this many posts")
        add("--sample-by", choices=CHOICES["sample_by"], help="types keeps their mix, and takes every small place")

    def handle(self, slug: str, files: list[Path], **given: Any) -> None:
        project = commands.project_named(slug)
        given |= {"types": dict(given["types"]), "columns": dict(given["columns"])}
        options = Options(**{f.name: given[f.name] for f in fields(Options) if given[f.name] is not None})
        options.check(project)
        found, left_out = _files_in(files)
        batch = Import.objects.create(
            project=project,
            files=[_described(file) for file in found],
            options=asdict(options),
            started_at=timezone.now(),
        )
        notes = Chunk(project, batch, options)
        for note in left_out:
            notes.note("left_out", note._replace(file=_printable(note.file)), note.reason)
        notes.save(rows=0)
        run_now("import", run_import, project, {"import": batch.pk})
        batch.refresh_from_db()
        result = report(batch, most=None if self.as_json else SHOWN)
        lines = [f"{words}: {count:,}" for count, words in summary(batch.counts)]
        for kind in ImportNote.KINDS:
            if count := batch.counts.get(kind):
                heading = kind.replace("_", " ").capitalize()
                lines.append(f"{heading}: {count:,}" + " (--json lists them all)" * (count > SHOWN))
                lines += ["  {file}, line {line}: {reason}".format(**note) for note in result[kind][:SHOWN]]
        self.reply(result, "\n".join([f"Import {batch.number}", *lines]))
        if result["unknown_types"]:
            maps = " ".join(shlex.quote(f"{name}=TYPE") for name in sorted(result["unknown_types"]))
            self.stderr.write(
                f"Labels were left out, because the project lacks their types. Import again with --map {maps}, "
                f"where each TYPE is one of {', '.join(project.types_by_code)}."
            )
        if result["rejected"]:
            sys.exit(1)


def _files_in(paths: list[Path]) -> tuple[list[Path], list[LeftOut]]:
    """The files to read, and those of a folder that are not."""
    found, left_out = [], []
    given = set(paths)
    for path in paths:
        if path.is_file():
            companion = Path(companion_name(str(path)))
            found += [path, companion] if companion.is_file() and companion not in given else [path]
            continue
        if not path.is_dir():
            raise CommandError(f"There is no file {path}.")
        inside = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
        names, others = sort_out(str(path), inside)
        if not names:
            raise CommandError(f"The folder {path} holds no file of posts.")
        found += [path / name for name in names]
        left_out += others
    return found, left_out


def _described(path: Path) -> dict[str, Any]:
    return {"name": _printable(str(path)), "path": str(path.absolute()), "size": path.stat().st_size}


def _printable(name: str) -> str:
    """A file's name need not be valid text."""
    return name.encode(errors="replace").decode()
