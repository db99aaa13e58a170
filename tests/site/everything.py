"""A project with one of everything, in which whatever people can type is markup, and the table of its URLs."""

import re
from pathlib import Path

from rest_framework.test import APIClient

from annotator.crowd.making_checks import make_check
from annotator.crowd.models import Study
from annotator.crowd.studies import save_study
from annotator.gazetteer.models import LoadedFile
from annotator.gazetteer.search import search
from annotator.importing.running import import_rows
from annotator.posts.models import Import
from annotator.projects.guidelines import set_guidelines
from annotator.projects.tokens import new_sign_in_path
from annotator.workflow.pilots import start_round
from tests.team import Team, run_jobs, span

MARKUP = "<img src=x onerror=alert(1)>"
PLACEHOLDER = re.compile(r"<([^>]+)>")
_LINES = Path(__file__).with_name("urls.txt").read_text().splitlines()
AUDIENCES = {line[11:]: line[:11].strip() for line in _LINES if line and not line.startswith("#")}


class Everything:
    def __init__(self):
        team = Team(name=f"Flood {MARKUP}", annotators=2, order="oldest")
        project = self.project = team.project
        set_guidelines(project, MARKUP)
        project.types.filter(code="lan").update(name=MARKUP, definition=MARKUP)
        self.people = {role: team.person(role) for role in ("annotator", "meta", "expert", "admin")}
        self.people["holder"] = holder = team.person("annotator", "meta")
        self.people["outsider"] = Team("other").person("annotator", "meta", "expert", "admin")
        admin, pair = self.people["admin"], [self.people["annotator"], team.person()]

        texts = [f"Camp in Kochi {MARKUP} https://example.org/{n} day {n}" for n in range(2)] + ["خيام Camp في Kochi"]
        import_rows(project, [{"id": f"{MARKUP}{n}", "text": text} for n, text in enumerate(texts)], event=MARKUP)
        for person, code in zip(pair, ("ctc", "sta"), strict=True):
            for text in texts:
                person.label(span(text, "Camp", "lan"), span(text, "Kochi", code if text == texts[2] else "ctc"))
        town = search(project, "Kochi").toponyms[0]["id"]
        for person in pair:
            pin = {"name": MARKUP, "level": "poi", "lat": 9.9, "lon": 76.2}
            camp = person.client.post("/api/projects/flood/pins/", pin, format="json").json()["id"]
            for toponym in (camp, town):
                person.link(toponym, comment=MARKUP, keyword=MARKUP)
        post = project.posts.earliest("pk")
        team.post(f"Rain in Kochi {MARKUP}", event=MARKUP), team.post("مطر في جدة", event=MARKUP, lang="ar")
        held = {kind: holder.next(kind)["id"] for kind in ("labeling", "review", "linking")}

        admin.client.post("/p/flood/models/train/")
        admin.client.post("/api/projects/flood/releases/", {"version": "v1", "notes": MARKUP}, format="json")
        run_jobs()
        study = save_study(Study(project=project, name=MARKUP, consent=MARKUP, completion_code="DONE"))
        self.worker = APIClient()
        self.worker.get(study.get_absolute_url())
        self.worker.post(f"{study.get_absolute_url()}?PROLIFIC_PID=w1", {"consent": "on"})
        assert study.participants.exists()
        self.things = {
            **held,
            "slug": "flood",
            "link": new_sign_in_path(pair[1].member.user).split("/")[2],
            "post": post.pk,
            "mention": post.mentions.earliest("pk").pk,
            "event": post.event_id,
            "type": project.types.first().pk,
            "member": pair[1].member.pk,
            "import": Import.objects.get().number,
            "job": project.jobs.latest("pk").pk,
            "check": make_check(post, practice=True, note=MARKUP).pk,
            "pilot": start_round(project, 1).pk,
            "study": study.pk,
            "study_key": study.key,
            "model": project.versions.earliest("pk").number,
            "version": "v1",
            "edition": "full",
            "file": "README.md",
            "ending": "csv",
            "zero": 0,
        }

    def add_gazetteer(self):
        """Last of all: it has no file behind it, so searches would fail."""
        loaded = LoadedFile.objects.create(project=self.project, name=MARKUP, kind="osm", stored="none", counts={})
        self.things["gazetteer"] = loaded.pk

    def url(self, pattern, **others):
        return "/" + PLACEHOLDER.sub(lambda name: str({**self.things, **others}[name[1]]), pattern)
