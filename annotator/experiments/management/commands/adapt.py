from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from annotator.experiments import arguments
from annotator.experiments.services import as_validation_errors
from annotator.posts.models import Post, Sample
from annotator.projects import commands
from annotator.projects.models import Project
from modelserver.experiments.systems import SYSTEMS, Settings, checked

DEFAULTS = Settings(epochs=3, rate=5e-5, clip=1.0)


class Command(commands.Command):
    help = "Adapt an encoder to a project's unlabelled posts by masked language modelling, for use as a --base."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new or empty folder")
        parser.add_argument("--language", choices=["en", "ar"], help="use only the posts in this language")
        parser.add_argument("--posts", type=int, default=100_000, metavar="N", help="at most (usually 100000)")
        arguments.add_settings(parser, ["base", "clean", "seed", "epochs", "batch_size", "rate"], DEFAULTS)

    def handle(self, slug: str, out: Path, language: str | None, **options: Any) -> None:
        from modelserver.experiments.adapting import adapt
        from modelserver.experiments.corpus import language_of

        posts = unlabelled(commands.project_named(slug), language, max(0, options["posts"]))
        if out.exists() and any(out.iterdir()):
            raise CommandError(f"{out} is not empty. Give a new or empty folder.")
        out.mkdir(parents=True, exist_ok=True)
        with as_validation_errors():
            given = checked(arguments.given_settings(options))
            given.setdefault("base", SYSTEMS["bert-bilstm-crf"].bases[language_of(posts)])
            result = adapt([post.masked for post in posts], replace(DEFAULTS, **given), out, arguments.on_stderr())
        self.reply(
            result | {"base": given["base"], "out": str(out)},
            "Adapted {base} to {posts:,} posts. On {held_out} others, its loss went from {loss_before:.2f} to "
            "{loss_after:.2f}. Use it with --base {out}.".format(**result, base=given["base"], out=out),
        )


def unlabelled(project: Project, language: str | None, limit: int) -> list[Post]:
    """No copy of a decided post, which may be in a test split, and no control or dev post, which is meant for one."""
    decided = project.posts.filter(decided_at__isnull=False).values("copy_key")
    posts = project.posts.filter(sample=Sample.POOL, is_copy=False).exclude(copy_key__in=decided)
    if language:
        posts = posts.filter(lang=language)
    # The key is a hash of the text, so its order is a sample that comes out the same each time.
    return list(posts.order_by("copy_key", "pk")[:limit])
