from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.jobs.running import run_now
from annotator.projects import commands
from annotator.releases import tasks
from annotator.releases.files import check_folder, copy_to
from annotator.releases.models import FULL, IDS_ONLY, Release
from annotator.releases.options import SCHEMES, SPLITS, Options, read_shares
from annotator.releases.services import already_released
from annotator.releases.summaries import changes, left_out


class Command(commands.Command):
    help = "Release a project's decided posts into a folder. A version that exists is written out again, unchanged."

    def add_arguments(self, parser: CommandParser) -> None:
        events: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "EVENT"}
        parser.add_argument("slug")
        # Django's own --version has taken that name.
        parser.add_argument("name", metavar="version")
        parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new or empty folder")
        parser.add_argument("--ids-only", action="store_true", help="write the edition that has no post text")
        parser.add_argument("--split", choices=SCHEMES, help="default: random")
        parser.add_argument("--shares", metavar="TRAIN/DEV/TEST", help="default: 64/16/20")
        parser.add_argument("--dev-events", help="with --split event", **events)
        parser.add_argument("--test-events", help="with --split event", **events)
        parser.add_argument("--annotations", action="store_true", default=None, help="add each person's answers")
        parser.add_argument("--licence", "--license", help=f"of the annotations; default: {Options.licence}")
        parser.add_argument("--authors", help="for the citation")
        parser.add_argument("--notes", help="for the data card, such as the credit for imported labels")

    def handle(self, slug: str, name: str, out: Path, ids_only: bool, **options: Any) -> None:
        project = commands.project_named(slug)
        edition = IDS_ONLY if ids_only else FULL
        given = {field.name: options[field.name] for field in fields(Options) if options[field.name] is not None}
        if "shares" in given:
            given["shares"] = read_shares(given["shares"])
        stored = already_released(project, name, given)
        check_folder(out, stored, edition)
        # The folder is made first, so that a failure to make it does not use up the version.
        out.mkdir(parents=True, exist_ok=True)
        created = False
        if not stored:
            job_result = run_now("release", tasks.release, project, {"version": name, "options": given})
            created = job_result["created"]
        release = project.releases.get(version=name)
        copy_to(release, out, edition)
        result = {"created": created, "out": str(out), "files": release.files[edition], "changes": release.changes}
        self.reply(release.about | result, _summary(release, created, out))


def _summary(release: Release, created: bool, out: Path) -> str:
    if created:
        lines = [f"Released {release} to {out}."]
    else:
        lines = [
            f"{release} was already released on {release.created_at:%Y-%m-%d}. Its stored files are in {out}, "
            "unchanged. Later work needs a new version."
        ]
    posts = release.about["posts"]
    by_split = ", ".join(f"{posts[split]} {split}" for split in SPLITS)
    lines.append(f"Posts: {posts['total']} ({by_split}). Mentions: {release.about['mentions']['total']}.")
    for reason, count in left_out(release.about):
        lines.append(f"Left out, {reason}: {count}.")
    if release.changes:
        changed = "; ".join(f"{what}: {count}" for what, count in changes(release.changes) if count)
        lines.append(f"Since {release.changes['since']}, {changed or 'no post has changed'}.")
    return "\n".join(lines)
