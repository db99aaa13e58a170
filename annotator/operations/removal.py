"""Undoing an import, and deleting posts for good."""

import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.importing import undoing
from annotator.importing.running import PAUSE_SHARE
from annotator.importing.tasks import run_import
from annotator.importing.uploads import delete_files
from annotator.jobs.models import Job
from annotator.learning.triggers import forget
from annotator.posts.locks import lock_posts
from annotator.posts.models import DeletedPost, Import
from annotator.projects.models import Project, lock_project
from annotator.releases.services import versions_holding
from annotator.workflow import undoing_imports
from modelserver.progress import Progress
from modelserver.slicing import slices

_BEFORE_A_HANDLE = r"(?:[@＠]|\b(?:twitter|x)\.com/(?:#!/)?|bsky\.app/profile/|^at://)"
# @sam is neither @sam_2 nor @sam.bsky.social.
_END_OF_HANDLE = r"(?![A-Za-z0-9_]|[a-z0-9.-]*\.(?:social|app|com|org|net)\b)"


def import_or_undo(job: Job) -> dict[str, Any]:
    """Undoing is the same kind of job as importing, so that a project never runs the two at once."""
    if not job.args.get("undo"):
        return run_import(job)
    import_ = Import.objects.select_related("project").get(pk=job.args["import"])
    Import.objects.filter(pk=import_.pk).update(job=job)
    delete_files(import_)
    return undo(import_, job.args["force"], job.report)


def find_posts(project: Project, ids: Iterable[str] = (), handle: str = "") -> dict[int, str]:
    """From primary key to external id: the posts with these ids, and those that name the account.

    Authors are not stored, so a person's own posts are found only where they are retweeted, or by a
    Bluesky id.
    """
    found: dict[int, str] = {}
    for external_ids in slices(ids):
        found |= dict(project.posts.filter(external_id__in=external_ids).values_list("pk", "external_id"))
    if handle:
        name = handle.strip().lstrip("@")
        if not re.fullmatch(r"\w[\w.:@+-]*", name):
            raise ValidationError({"handle": "Give one handle, such as @someone or someone.bsky.social."})
        before = r"(?<![\w.+-])" if "@" in name else _BEFORE_A_HANDLE
        handle_pattern = re.compile(before + re.escape(name) + _END_OF_HANDLE, re.IGNORECASE)
        candidates = project.posts.filter(Q(text__icontains=name) | Q(external_id__istartswith=f"at://{name}/"))
        for pk, external_id, text in candidates.values_list("pk", "external_id", "text").iterator():
            if handle_pattern.search(text) or handle_pattern.match(external_id):
                found[pk] = external_id
    return found


def delete_posts(project: Project, posts: dict[int, str]) -> dict[str, Any]:
    """With all the work done on them.

    A later import does not bring them back, and no release is changed.
    """
    releases = versions_holding(project, set(posts.values()))
    for post_ids in _slices_with_pauses(list(posts)):
        with transaction.atomic():
            _lock(project, post_ids)
            deletions = [DeletedPost(project=project, external_id=posts[pk]) for pk in post_ids]
            DeletedPost.objects.bulk_create(deletions, ignore_conflicts=True)
            _delete(project, post_ids)
    return {"deleted": len(posts), "releases": releases}


def undo(import_: Import, force: bool, progress: Progress) -> dict[str, Any]:
    """Take back the labels that it put on older posts, and delete the posts that it added.

    `force` also deletes those of its posts that people have worked on, unless a later import
    brought them too.
    """
    project = import_.project
    labelled = import_.additions.exclude(post__batch=import_)
    older = list(labelled.values_list("post", flat=True).distinct().order_by("post"))
    # Copies go first, so that none is put before people only to be deleted next.
    added = list(import_.posts.order_by("-is_copy", "pk").values_list("pk", flat=True))
    result = _result_so_far(import_)
    import_.repeats.all().delete()
    done = 0
    for posts in (older, added):
        for post_ids in _slices_with_pauses(posts):
            with transaction.atomic():
                _lock(project, post_ids)
                if posts is added:
                    counts, to_delete = undoing.undo_on_added_posts(import_, post_ids, force)
                    _delete(project, to_delete)
                else:
                    counts = undoing.undo_on_older_posts(import_, post_ids)
                for outcome, count in counts.items():
                    result[outcome] += count
                Import.objects.filter(pk=import_.pk).update(counts=import_.counts | {"undo": result})
                done += len(post_ids)
                progress(done, len(older) + len(added), "Undoing the import")
    import_.undone_at = timezone.now()
    import_.counts["undo"] = result
    import_.save(update_fields=["undone_at", "counts"])
    return result


def _result_so_far(import_: Import) -> dict[str, Any]:
    """An undo may be run again, after a crash or with `force`."""
    earlier = import_.counts.get("undo", {})
    touched = import_.project.posts.filter(Q(batch=import_) | Q(pk__in=import_.additions.values("post")))
    external_ids = set(touched.values_list("external_id", flat=True).iterator())
    releases = earlier.get("releases", []) + versions_holding(import_.project, external_ids)
    result = {outcome: earlier.get(outcome, 0) for outcome in ("deleted", "unlabelled", "handed_on")}
    return result | {"kept": 0, "releases": list(dict.fromkeys(releases))}


def _lock(project: Project, posts: list[int]) -> None:
    lock_project(project)
    lock_posts(posts)


def _delete(project: Project, ids: list[int]) -> None:
    forget(project, ids)
    undoing_imports.delete_posts(project, ids)


def _slices_with_pauses(ids: list[int]) -> Iterator[list[int]]:
    """Leaves the database's write lock free for a while between chunks."""
    pause = 0.0
    for post_ids in slices(ids):
        time.sleep(pause)
        began = time.monotonic()
        yield post_ids
        pause = PAUSE_SHARE * (time.monotonic() - began)
