"""What undoing an import does to each post.

People's work stays, and so does what later imports also brought.
"""

from collections import defaultdict
from datetime import UTC, datetime

from annotator.learning.triggers import forget
from annotator.posts.models import Addition, Import, Post, Repeat, Suggestion
from annotator.projects.models import Member
from annotator.workflow.undoing_imports import hold_back_again, posts_worked_on, undo_annotations, undo_gold, undo_links

Counts = dict[str, int]
BEGINNING_OF_TIME = datetime(1970, 1, 1, tzinfo=UTC)


def undo_on_older_posts(import_: Import, posts: list[int]) -> Counts:
    """For posts from before the import, on which it put labels."""
    kept = posts_worked_on(posts, import_.started_at) | _labelled_by_later_imports(import_, posts)
    untouched = [pk for pk in posts if pk not in kept]
    same_labels = _other_imports(import_, untouched, with_same_labels=True)
    for owner, post_ids in _group_by_import(same_labels).items():
        import_.additions.filter(post__in=post_ids).update(batch=owner)
    unlabelled = [pk for pk in posts if pk not in kept and pk not in same_labels]
    _take_back_labels(import_, unlabelled)
    return {"unlabelled": len(unlabelled), "handed_on": len(same_labels), "kept": len(kept)}


def undo_on_added_posts(import_: Import, posts: list[int], force: bool) -> tuple[Counts, list[int]]:
    """For posts that the import added. Also returns those that are left to be deleted."""
    # A post that was handed on to this import may have been worked on before it started.
    worked_on = posts_worked_on(posts, BEGINNING_OF_TIME)
    labelled_later = _labelled_by_later_imports(import_, posts)
    new_owners = _other_imports(import_, posts)
    same_labels = _other_imports(import_, posts, with_same_labels=True)
    labels_stay = worked_on | labelled_later | same_labels.keys()
    unlabelled = [pk for pk in new_owners if pk not in labels_stay]
    _list_imported_labels(import_, unlabelled)
    _take_back_labels(import_, unlabelled)
    # A post and its labels stay together, so an import that brought both is preferred.
    new_owners = {pk: same_labels.get(pk, owner) for pk, owner in new_owners.items()}
    for owner, post_ids in _group_by_import(new_owners).items():
        Post.objects.filter(pk__in=post_ids).update(batch=owner)
        Repeat.objects.filter(batch=owner, post__in=post_ids).delete()
    import_.additions.filter(post__in=new_owners).delete()

    kept = set() if force else labels_stay - new_owners.keys()
    to_delete = [pk for pk in posts if pk not in kept and pk not in new_owners]
    return {"deleted": len(to_delete), "handed_on": len(new_owners), "kept": len(kept)}, to_delete


def _labelled_by_later_imports(import_: Import, posts: list[int]) -> set[int]:
    later = Addition.objects.filter(post__in=posts, batch__started_at__gt=import_.started_at)
    return set(later.values_list("post", flat=True))


def _other_imports(import_: Import, posts: list[int], with_same_labels: bool = False) -> dict[int, int]:
    """From each post that another import brought too, to the first such import."""
    repeats = Repeat.objects.filter(post__in=posts)
    if with_same_labels:
        mode = import_.options.get("labels", "suggest")
        repeats = repeats.filter(labels=mode, batch__started_at__gt=import_.started_at)
    else:
        repeats = repeats.filter(has_text=True)
    return dict(repeats.order_by("-pk").values_list("post", "batch"))


def _group_by_import(new_owners: dict[int, int]) -> dict[int, list[int]]:
    posts = defaultdict(list)
    for post, owner in new_owners.items():
        posts[owner].append(post)
    return posts


def _list_imported_labels(import_: Import, posts: list[int]) -> None:
    """Make the Additions for posts that the import added.

    It saves none, as most are deleted whole.
    """
    import_.additions.filter(post__in=posts).delete()
    own = Post.objects.filter(pk__in=posts)
    additions = []
    for pk in own.filter(suggestion__source=Suggestion.IMPORTED).values_list("pk", flat=True):
        additions.append(Addition(batch=import_, post_id=pk, kind=Addition.Kind.SUGGESTION))
    for pk in own.filter(decided_by=Post.DecidedBy.IMPORT).values_list("pk", flat=True):
        additions.append(Addition(batch=import_, post_id=pk, kind=Addition.Kind.DECISION))
    votes = own.filter(tasks__assignments__member__kind=Member.Kind.IMPORTED)
    for pk, vote in votes.values_list("pk", "tasks__assignments"):
        additions.append(Addition(batch=import_, post_id=pk, kind=Addition.Kind.ANNOTATION, ref=vote))
    Addition.objects.bulk_create(additions)


def _take_back_labels(import_: Import, posts: list[int]) -> None:
    additions = import_.additions.filter(post__in=posts)
    answers = additions.exclude(kind=Addition.Kind.SUGGESTION)
    forget(import_.project, list(answers.values_list("post", flat=True).distinct()))

    suggested = additions.filter(kind=Addition.Kind.SUGGESTION).values("post")
    Suggestion.objects.filter(post__in=suggested, source=Suggestion.IMPORTED).delete()
    decisions = additions.filter(kind=Addition.Kind.DECISION)
    undo_gold(import_.project, decisions.values_list("post", flat=True))
    annotations = additions.filter(kind=Addition.Kind.ANNOTATION)
    undo_annotations(annotations.values_list("ref", flat=True))
    links = additions.filter(kind=Addition.Kind.LINK)
    undo_links(links.values_list("ref", flat=True))
    former_copies = additions.filter(kind=Addition.Kind.COPY)
    hold_back_again(import_.project, former_copies.values_list("post", flat=True))
    additions.delete()
