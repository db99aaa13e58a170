"""Made-up files, and importing them as a user would."""

import contextlib
import io
import json

from django.core.management import call_command

from annotator.importing.options import Options, type_key
from annotator.importing.reading.reader import Reader
from annotator.importing.reading.rows import LeftOut, Rejected, Row
from annotator.projects.typesets import BUILT_IN

CODES = {type_key(word): code for code, name, *_ in BUILT_IN["crisis"] for word in (code, name)}


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def post(number, text, *mentions, **fields):
    """A row in IDRISI's form. Each mention is `words`, `(words, type)` or `(words, type, more fields)`."""
    marked = []
    for mention in mentions:
        words, kind, more = (*((mention,) if isinstance(mention, str) else mention), None, None)[:3]
        start = text.index(words)
        offsets = {"start_offset": start, "end_offset": start + len(words)}
        marked.append({"text": words, "type": kind or "ctc", **offsets, **(more or {})})
    return {"tweet_id": str(number), "text": text, "location_mentions": marked, **fields}


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def read(name, content, **options):
    return list(Reader(Options(**options), CODES).file(name, io.BytesIO(as_bytes(content))))


def rows(name, content, **options):
    found = read(name, content, **options)
    assert [item for item in found if isinstance(item, Rejected)] == []
    return [item for item in found if isinstance(item, Row)]


def left_out(name, content, **options):
    return [(item.file, item.reason) for item in read(name, content, **options) if isinstance(item, LeftOut)]


def marked(row):
    return [(row.text[mark.start : mark.end], mark.type) for mark in row.marks]


def command(*args):
    """The JSON that a command prints, with its exit `status` and what it `said` on standard error."""
    out, said, status = io.StringIO(), io.StringIO(), 0
    try:
        with contextlib.redirect_stderr(said):
            call_command(*map(str, args), "--json", stdout=out, stderr=said)
    except SystemExit as stop:
        status = stop.code
    return json.loads(out.getvalue()) | {"status": status, "said": said.getvalue()}


def mentions(project):
    return {
        post.external_id: [(m.text, m.type) for m in post.mentions.current().order_by("start")]
        for post in project.posts.exclude(decided_at=None)
    }


def waiting(project, stage="label"):
    tasks = project.tasks.filter(stage=stage, state__in=["new", "started", "full"])
    return sorted(tasks.values_list("post__external_id", flat=True))
