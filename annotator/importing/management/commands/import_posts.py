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
from annotator.importing.reading.file_names import companion_name, select_files
from annotator.importing.reading.rows import LeftOut
from annotator.importing.tasks import run_import
from annotator.jobs.running import run_now
from annotator.posts.models import Import, ImportNote
from annotator.projects import commands
from annotator.projects.models import Project

NOTES_SHOWN = 10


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

    def handle(self, slug: str, files: list[Path], **arguments: Any) -> None:
        project = commands.project_named(slug)
        options = _options(arguments)
        options.check(project)
        import_ = _create_import(project, files, options)
        run_now("import", run_import, project, {"import": import_.pk})
        import_.refresh_from_db()

        result = report(import_, max_notes=None if self.as_json else NOTES_SHOWN)
        self.reply(result, _report_text(import_, result))
        if result["unknown_types"]:
            maps = [shlex.quote(f"{name}=TYPE") for name in sorted(result["unknown_types"])]
            self.stderr.write(
                "Labels were left out, because the project lacks their types. "
                f"Import again with --map {' '.join(maps)}, "
                f"where each TYPE is one of {', '.join(project.types_by_code)}."
            )
        if result["rejected"]:
            sys.exit(1)


def _options(arguments: dict[str, Any]) -> Options:
    chosen = {}
    for field in fields(Options):
        if arguments[field.name] is not None:
            chosen[field.name] = arguments[field.name]
    chosen["types"] = dict(arguments["types"])
    chosen["columns"] = dict(arguments["columns"])
    return Options(**chosen)


def _create_import(project: Project, paths: list[Path], options: Options) -> Import:
    files, left_out = _files_in(paths)
    import_ = Import.objects.create(
        project=project,
        files=[_file_entry(file) for file in files],
        options=asdict(options),
        started_at=timezone.now(),
    )
    chunk = Chunk(project, import_, options)
    for note in left_out:
        chunk.note("left_out", note._replace(file=_printable(note.file)), note.reason)
    chunk.save(rows=0)
    return import_


def _report_text(import_: Import, result: dict[str, Any]) -> str:
    lines = [f"Import {import_.number}"]
    for count, caption in summary(import_.counts):
        lines.append(f"{caption}: {count:,}")
    for kind in ImportNote.KINDS:
        count = import_.counts.get(kind)
        if not count:
            continue
        heading = kind.replace("_", " ").capitalize()
        hint = " (--json lists them all)" if count > NOTES_SHOWN else ""
        lines.append(f"{heading}: {count:,}{hint}")
        for note in result[kind][:NOTES_SHOWN]:
            lines.append("  {file}, line {line}: {reason}".format(**note))
    return "\n".join(lines)


def _files_in(paths: list[Path]) -> tuple[list[Path], list[LeftOut]]:
    """The files to read, and those of a folder that are not."""
    files = []
    left_out = []
    named = set(paths)
    for path in paths:
        if path.is_file():
            files.append(path)
            companion = Path(companion_name(str(path)))
            if companion.is_file() and companion not in named:
                files.append(companion)
        elif path.is_dir():
            inside = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
            names, others = select_files(str(path), inside)
            if not names:
                raise CommandError(f"The folder {path} holds no file of posts.")
            files += [path / name for name in names]
            left_out += others
        else:
            raise CommandError(f"There is no file {path}.")
    return files, left_out


def _file_entry(path: Path) -> dict[str, Any]:
    return {"name": _printable(str(path)), "path": str(path.absolute()), "size": path.stat().st_size}


def _printable(name: str) -> str:
    """A file's name need not be valid text."""
    return name.encode(errors="replace").decode()
