import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.learning.models import Loop
from tests.team import span

TEXT = "Water is rising in Kochi and Galle"


def statements(queries):
    return [query["sql"] for query in queries if query["sql"] not in ("BEGIN", "COMMIT")]


@pytest.mark.django_db(transaction=True)
def test_a_deciding_submit_makes_at_most_twelve_queries(team):
    """Signing in by session takes two of them, and seeing whether to wake the learning loop takes one."""
    post, people = team.post(TEXT), team.annotators()
    Loop.objects.create(project=team.project, learned_at=timezone.now(), step=3)
    spans = [span(TEXT, "Kochi"), span(TEXT, "Galle")]
    people[0].label(*spans)
    people[1].label(*spans)
    item = people[2].next()
    with CaptureQueriesContext(connection) as queries:
        people[2].put("labeling", item, spans=spans)
    made = statements(queries)
    assert len(made) <= 12, made
    assert post.mentions.count() == 2
