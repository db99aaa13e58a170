from collections.abc import Iterable

from annotator.posts.models import Post


def lock_posts(ids: Iterable[int]) -> list[Post]:
    """Lock the posts until the transaction ends, and read them afresh. Deleted ones are left out.

    Every change to a post's tasks, answers or mentions takes this lock first. Locking in order avoids deadlock.
    """
    posts = Post.objects.select_for_update(no_key=True).filter(pk__in=ids)
    return list(posts.order_by("pk"))
