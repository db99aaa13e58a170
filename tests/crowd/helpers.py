"""Made-up gold posts, and a worker who goes through a study as a browser would."""

from rest_framework.test import APIClient

from annotator.crowd.making_checks import make_check
from annotator.crowd.models import Participant, Rule, Study
from annotator.crowd.studies import save_study
from tests.team import Person, span


def new_posts(team, count):
    return [team.post(f"Water is rising in Kochi, report {n}") for n in range(count)]


def gold_post(team, text="Boats are needed in Kochi", **fields):
    return team.post(text, span(text, "Kochi"), **fields)


def new_checks(team, count, **rule):
    checks = [make_check(gold_post(team, f"Boats are needed in Kochi, call {n}")) for n in range(count)]
    Rule.objects.update(**rule)
    return checks


def new_study(team, **fields):
    defaults = {"name": "Floods", "items": 3, "questions": 2, "completion_code": "DONE1234"}
    return save_study(Study(project=team.project, **defaults | fields))


def right(item):
    return [span(item["post"]["text"], "Kochi")]


def work(person, answer=right, most=100):
    """Label until there is no more; returns the items."""
    items = []
    while len(items) < most and (item := person.next()):
        assert person.put("labeling", item, spans=answer(item)).status_code == 200
        items.append(item)
    return items


def is_check(item):
    return item["post"]["text"].startswith("Boats")


class Worker(Person):
    def __init__(self, study, pid="p1", client=None):
        self.study, self.client = study, client or APIClient()
        self.url = f"{study.get_absolute_url()}?PROLIFIC_PID={pid}&STUDY_ID=s1&SESSION_ID=x1"
        self.seen = ""

    @property
    def participant(self):
        return Participant.objects.get(study=self.study, member__user=self.client.session["_auth_user_id"])

    @property
    def member(self):
        return self.participant.member

    def page(self, **posted):
        response = self.client.post(self.url, posted, follow=True) if posted else self.client.get(self.url, follow=True)
        assert response.status_code == 200
        self.seen += response.text
        return response.text

    def consent(self):
        self.page()
        return self.page(consent="on")

    def start(self):
        """As far as the qualification, or the batch where there is none."""
        self.consent()
        page = self.page(read="")
        while 'name="number"' in page:
            choices = self.client.get(self.url).context.get("choices")
            self.page(number=self.participant.practised + 1, spans="[]", toponym=choices[0]["id"] if choices else "")
            page = self.page()
        return self

    def qualify(self):
        work(self.start())
        self.page()
        return self
