"""What undoing an import does to each post. People's work stays, and so does what later imports also brought."""

from collections import defaultdict
from datetime import UTC, datetime

from annotator.learning.triggers import forget
from annotator.posts.models import Addition, Import, Post, Repeat, Suggestion
from annotator.projects.models import Member
from annotator.workflow.undoing_imports import posts_worked_on, undo_annotations, undo_gold, undo_links

Counts = dict[str, int]
EVER = datetime(1970, 1, 1, tzinfo=UTC)


def undo_older(batch: Import, posts: list[int]) -> Counts:
    """For posts from before the import, on which it put labels."""
    kept = posts_worked_on(posts, batch.started_at) | _labelled_by_later_imports(batch, posts)
    same_labels = _heirs(batch, [pk for pk in posts if pk not in kept], with_same_labels=True)
    for heir, theirs in _by_heir(same_labels).items():
        batch.additions.filter(post__in=theirs).update(batch=heir)
    free = [pk for pk in posts if pk not in kept and pk not in same_labels]
    _take_back_labels(batch, free)
    return {"unlabelled": len(free), "handed_on": len(same_labels), "kept": len(kept)}


def undo_own(batch: Import, posts: list[int], force: bool) -> tuple[Counts, list[int]]:
    """For posts that the import added. Also returns those that are left to be deleted."""
    # A post that was handed on to this import may have been worked on before it started.
    worked_on = posts_worked_on(posts, EVER)
    labelled_later = _labelled_by_later_imports(batch, posts)
    heirs = _heirs(batch, posts)
    same_labels = _heirs(batch, posts, with_same_labels=True)
    labels_stay = worked_on | labelled_later | same_labels.keys()
    unlabelled = [pk for pk in heirs if pk not in labels_stay]
    _note_imported_labels(batch, unlabelled)
    _take_back_labels(batch, unlabelled)
    # The labels go with the post, so it is for the import that brought both.
    heirs = {pk: same_labels.get(pk, heir) for pk, heir in heirs.items()}
    for heir, theirs in _by_heir(heirs).items():
        Post.objects.filter(pk__in=theirs).update(batch=heir)
        Repeat.objects.filter(batch=heir, post__in=theirs).delete()
    batch.additions.filter(post__in=heirs).delete()

    kept = set() if force else labels_stay - heirs.keys()
    free = [pk for pk in posts if pk not in kept and pk not in heirs]
    return {"deleted": len(free), "handed_on": len(heirs), "kept": len(kept)}, free


def _labelled_by_later_imports(batch: Import, posts: list[int]) -> set[int]:
    later = Addition.objects.filter(post__in=posts, batch__started_at__gt=batch.started_at)
    return set(later.values_list("post", flat=True))


def _heirs(batch: Import, posts: list[int], with_same_labels: bool = False) -> dict[int, int]:
    """From each post that another import brought too, to the first such import."""
    repeats = Repeat.objects.filter(post__in=posts)
    if with_same_labels:
        repeats = repeats.filter(labels=batch.options.get("labels", "suggest"), batch__started_at__gt=batch.started_at)
    else:
        repeats = repeats.filter(has_text=True)
    return dict(repeats.order_by("-pk").values_list("post", "batch"))


def _by_heir(heirs: dict[int, int]) -> dict[int, list[int]]:
    posts = defaultdict(list)
    for post, heir in heirs.items():
        posts[heir].append(post)
    return posts


def _note_imported_labels(batch: Import, posts: list[int]) -> None:
    """An import notes no labels on the posts that it adds, as those are mostly deleted whole."""
    batch.additions.filter(post__in=posts).delete()
    own = Post.objects.filter(pk__in=posts)
    additions = []
    for pk in own.filter(suggestion__source=Suggestion.IMPORTED).values_list("pk", flat=True):
        additions.append(Addition(batch=batch, post_id=pk, kind=Addition.Kind.SUGGESTION))
    for pk in own.filter(decided_by=Post.DecidedBy.IMPORT).values_list("pk", flat=True):
        additions.append(Addition(batch=batch, post_id=pk, kind=Addition.Kind.DECISION))
    votes = own.filter(tasks__assignments__member__kind=Member.Kind.IMPORTED)
    for pk, vote in votes.values_list("pk", "tasks__assignments"):
        additions.append(Addition(batch=batch, post_id=pk, kind=Addition.Kind.ANNOTATION, ref=vote))
    Addition.objects.bulk_create(additions)


def _take_back_labels(batch: Import, posts: list[int]) -> None:
    additions = batch.additions.filter(post__in=posts)
    unlearned = list(additions.exclude(kind=Addition.Kind.SUGGESTION).values_list("post", flat=True).distinct())
    forget(batch.project, unlearned)

    suggested = additions.filter(kind=Addition.Kind.SUGGESTION).values("post")
    Suggestion.objects.filter(post__in=suggested, source=Suggestion.IMPORTED).delete()
    undo_gold(batch.project, additions.filter(kind=Addition.Kind.DECISION).values_list("post", flat=True))
    undo_annotations(additions.filter(kind=Addition.Kind.ANNOTATION).values_list("ref", flat=True))
    undo_links(additions.filter(kind=Addition.Kind.LINK).values_list("ref", flat=True))
    additions.delete()
