from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import Q
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from annotator.posts.models import Post
from annotator.prepared import prepared

IDS = ["a", "b", "'; --", "%s", "بيروت"]


def posts(wanted, *, project, ids):
    among = Q(external_id__in=ids)
    return Post.objects.filter(among if wanted else ~among, project=project).select_related("event").order_by("pk")


def test_it_gives_what_the_queryset_would(team):
    for external_id in IDS:
        Post.objects.filter(pk=team.post(f"News {external_id}").pk).update(external_id=external_id)
    quickly = prepared(posts)

    @given(st.booleans(), st.lists(st.sampled_from([*IDS, "none"]), max_size=9), st.integers(0, 1))
    def check(wanted, ids, other):
        values = {"project": team.project.pk + other, "ids": ids}
        found, expected = quickly(wanted, **values), posts(wanted, **values)
        assert [(it.pk, it.event.name) for it in found] == [(it.pk, it.event.name) for it in expected]

    check()


def test_it_builds_once_and_reads_afresh_each_time(team):
    built = []

    @prepared
    def decided(*, since):
        built.append(since)
        return Post.objects.filter(decided_at__gt=since).values_list("decided_at", flat=True)

    now = timezone.now()
    assert decided(since=now) == []
    Post.objects.filter(pk=team.post("News").pk).update(decided_at=now)
    assert [decided(since=now + timedelta(microseconds=step)) for step in (-1, 0)] == [[now], []]
    assert len(built) == 1


def test_an_id_too_large_for_the_database_finds_nothing(team):
    assert prepared(posts)(False, project=10**30, ids=["a"]) == []


@pytest.mark.django_db(transaction=True)
def test_threads_keep_their_own_values_and_connections(team):
    quickly, made = prepared(posts), [team.post(f"News {number}") for number in range(4)]

    def ask(post):
        found = {it.pk for _ in range(50) for it in quickly(True, project=post.project_id, ids=[post.external_id])}
        connection.close()
        return found

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, made)) == [{post.pk} for post in made]
