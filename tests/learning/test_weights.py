import json
import os
import shutil
import socket
import subprocess
import sys
from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from annotator.jobs.models import Job
from modelserver.tagging import base_models
from tests.learning.made import sentences, work


def test_the_first_choice_is_asked_for_again_though_a_second_is_here(team, tiny, monkeypatch, settings):
    here, on_hub, asked = {"made/second"}, set(), []

    def snapshot(name, online):
        if online:
            asked.append(name)
            here.update(on_hub & {name})
        if name not in here:
            raise OSError
        return tiny

    monkeypatch.setattr(base_models, "_snapshot", snapshot)
    monkeypatch.setitem(base_models.DEFAULT_BASES, "en", ["made/first", "made/second"])
    settings.BASE_MODELS = {"en": "", "ar": "off"}
    team.post("Zorvath needs blankets")
    work(team)
    work(team)
    assert asked == ["made/first"]
    on_hub.add("made/first")
    downloads = Job.objects.filter(kind="weights").order_by("pk")
    downloads.update(beat_at=timezone.now() - timedelta(hours=2))
    work(team)
    assert [job.result["base"] for job in downloads] == ["made/second", "made/first"]


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Bound but not listening, so it refuses.
        yield closed.getsockname()[1]


def test_training_goes_on_from_cached_weights_with_the_hub_unreachable(tiny, tmp_path, closed_port):
    """In a process of its own, since the hub's address is read at import."""
    cached, commit = tmp_path / "hub" / "models--made--tiny", "a" * 40
    shutil.copytree(tiny, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    posts = [
        {"id": number, "text": text, "location_mentions": [{"text": village, "type": "ctc"}]}
        for number, (text, village) in enumerate(sentences(80))
    ]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    env |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{closed_port}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
        "TOPONYMIST_HOME": str(tmp_path / "home"),
        "TOPONYMIST_MODEL_EN": "made/tiny",
        "DJANGO_SETTINGS_MODULE": "annotator.settings",
        "DATABASE_URL": "",
        "CELERY_BROKER_URL": "",
    }

    def toponymist(*words):
        command = [sys.executable, settings.PACKAGE.parent / "manage.py", *words, "--json"]
        run = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        assert run.returncode == 0, run.stderr
        return json.loads(run.stdout)

    toponymist("create_project", "flood", "--control-share", "0")
    toponymist("import_posts", "flood", tmp_path / "posts.jsonl", "--labels", "gold")
    quick, transformer = toponymist("train", "flood")["versions"]
    assert (quick["kind"], transformer["kind"], transformer["settings"]["base"]) == (
        "quick",
        "transformer",
        "made/tiny",
    )
