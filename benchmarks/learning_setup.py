"""What the learning benchmarks share. Importing it starts Django in a throwaway home."""

import argparse
import atexit
import contextlib
import io
import json
import os
import random
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import django

HOME = Path(tempfile.mkdtemp(prefix="toponymist-benchmark-"))
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
os.environ.setdefault("TOPONYMIST_CACHE", str(Path(__file__).parents[1] / ".venv" / "test-cache"))
os.environ |= {"TOPONYMIST_HOME": str(HOME), "DJANGO_SETTINGS_MODULE": "annotator.settings"}
os.environ |= dict.fromkeys(["DATABASE_URL", "CELERY_BROKER_URL", "TOPONYMIST_FILES", "TOPONYMIST_NOMINATIM"], "")
django.setup()

from django.core.management import CommandError, call_command  # noqa: E402

from annotator.gazetteer.offline import offline_index  # noqa: E402
from annotator.projects.typesets import BUILT_IN  # noqa: E402
from benchmarks import idrisi  # noqa: E402
from modelserver.evaluation.span_scores import summary  # noqa: E402
from modelserver.gazetteer.entries import Area  # noqa: E402
from modelserver.geoparser import match_names  # noqa: E402
from modelserver.linking.places import InMemoryPlaces  # noqa: E402
from modelserver.tagging.tagger import Example  # noqa: E402
from modelserver.tagging.type_priors import PlaceType  # noqa: E402
from modelserver.text.masking import mask  # noqa: E402
from modelserver.text.spans import Span  # noqa: E402

PLACE_TYPES = [
    PlaceType(code, name, definition, tuple(levels)) for code, name, levels, definition in BUILT_IN["idrisi"]
]


class Data:
    """The command line's choice of IDRISI. With --tune, a fifth of train stands in for dev and is left out of train."""

    def __init__(self, about: str | None, linked: bool = False, **flags: dict[str, Any]) -> None:
        parser = argparse.ArgumentParser(description=about)
        parser.add_argument("clone", type=Path, help="of github.com/rsuwaileh/IDRISI")
        parser.add_argument("--lang", nargs="+", choices=["en", "ar"], default=["en", "ar"])
        parser.add_argument("--events", nargs="+", help="default: all")
        parser.add_argument("--tune", action="store_true", help="measure on a fifth of train instead of dev")
        for name, options in flags.items():
            parser.add_argument(f"--{name.replace('_', '-')}", **options)
        self.args = parser.parse_args()
        self.linked = linked
        self.languages = [lang for lang in self.args.lang if self.events(lang)]

    def events(self, lang: str) -> list[str]:
        every = idrisi.events(self.args.clone, lang, self.linked)
        return [event for event in every if event in (self.args.events or every)]

    def tweets(self, event: str, split: str) -> list[idrisi.Tweet]:
        tweets = idrisi.read(self.args.clone, event, "train" if self.args.tune else split, self.linked)
        if not self.args.tune:
            return tweets
        random.Random(0).shuffle(tweets)
        return tweets[: len(tweets) // 5] if split == "dev" else tweets[len(tweets) // 5 :]

    def examples(self, event: str, split: str) -> list[Example]:
        plain = [Example(mask(tweet.text), tweet.spans, event) for tweet in self.tweets(event, split)]
        areas = {event: Area(idrisi.COUNTRIES.get(event, ()))}
        return match_names(plain, InMemoryPlaces([offline_index()], lambda name, area: [], areas))

    def file(self, event: str, split: str) -> Path:
        """IDRISI's own lines, for the commands to read."""
        whole = idrisi.path(self.args.clone, event, "train" if self.args.tune else split, self.linked)
        wanted = {tweet.id for tweet in self.tweets(event, split)}
        path = HOME / f"{event}.{split}.jsonl"
        lines = whole.read_bytes().splitlines()
        path.write_bytes(b"\n".join(line for line in lines if str(json.loads(line)["tweet_id"]) in wanted))
        return path

    def create_project(self, slug: str, events: Iterable[str], labels: str, *options: Any) -> None:
        toponymist("create_project", slug, "--types", "idrisi", *options)
        for event in events:
            countries = ["--country", *idrisi.COUNTRIES[event]] if idrisi.COUNTRIES.get(event) else []
            with contextlib.suppress(CommandError):  # IDRISI gives a few ids twice, with different texts.
                toponymist(
                    "import_posts", slug, self.file(event, "train"), "--event", event, "--labels", labels, *countries
                )

    def geoparse(
        self, slug: str, events: Iterable[str], *options: str
    ) -> list[tuple[idrisi.Tweet, list[dict[str, Any]]]]:
        """Each dev post, with the mentions that the command gives it."""
        pairs = []
        for event in events:
            lines = toponymist("geoparse", slug, self.file(event, "dev"), "--event", event, *options).splitlines()
            found = {line["tweet_id"]: line["location_mentions"] for line in map(json.loads, lines)}
            pairs += [(tweet, found[tweet.id]) for tweet in self.tweets(event, "dev")]
        return pairs


def toponymist(*args: Any) -> str:
    out = io.StringIO()
    with contextlib.redirect_stderr(io.StringIO()):
        call_command(*map(str, args), stdout=out)
    return out.getvalue()


def show(name: str, posts: Sequence[Example | idrisi.Tweet], found: Sequence[Sequence[Span]]) -> None:
    scores = summary([post.text for post in posts], [post.spans for post in posts], found)
    figures = "  ".join(f"{measure} {scores[measure]:.3f}" for measure in ("f1", "untyped_f1", "post_f1"))
    print(f"{name:<62}{figures}  ({len(posts)} posts)", flush=True)
