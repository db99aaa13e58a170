import re
import signal

import httpx
import psutil
from playwright.sync_api import expect

from benchmarks.idrisi import Tweet
from benchmarks.replay import replay
from modelserver.text.spans import Span
from tests.browser import serious_faults, submit
from tests.installation import wait_for


def test_the_first_run_opens_on_a_demo_with_work_for_every_role_and_ctrl_c_stops_it_all(installation, new_page):
    with installation.serve() as server:
        wait_for(lambda: httpx.get(f"{installation.url}/healthz").json()["worker"])
        operator, annotator = re.findall(r"http\S+/sign-in/\S+", installation.output)
        page = new_page()
        page.goto(operator)
        expect(page.get_by_text("your colleagues are simulated")).to_be_visible()
        waiting = [int(count) for count in page.locator(".queues .figure").all_text_contents()]
        assert len(waiting) == 5
        assert min(waiting) > 0
        assert serious_faults(page) == []

        page.goto(f"{installation.url}/p/demo/label/")
        page.wait_for_selector("#bench[data-state=working]")
        before = installation.json("agreement", "demo")["labeling"]["posts"]
        submit(page)
        assert installation.json("agreement", "demo")["labeling"]["posts"] == before + 1

        page = new_page()
        page.goto(annotator)
        expect(page.locator(".queues .card")).to_have_count(2)
        page.goto(f"{installation.url}/api/docs/")
        expect(page.get_by_text("Lease the next post to label")).to_be_visible(timeout=30_000)

        second = installation.run("serve", "--port", installation.port, check=False)
        assert (second.returncode, "Choose another with --port" in second.stderr) == (1, True)

        children = psutil.Process(server.pid).children(recursive=True)
        web = [child for child in children if child.is_running() and "gunicorn" in " ".join(child.cmdline())]
        assert web
        assert not any("libtorch" in part.path for child in web for part in child.memory_maps())
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    assert [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE] == []


def test_one_active_member_among_idle_ones_labels_all_150_posts_once_across_a_restart(installation, tmp_path):
    (tmp_path / "posts.csv").write_text("id,text\n" + "".join(f"{n},Flood report {n}\n" for n in range(150)))
    installation.run("create_project", "flood")
    installation.run("import_posts", "flood", tmp_path / "posts.csv")
    token, *_ = [installation.json("add_member", "flood", name, "--role", "annotator")["token"] for name in "abc"]
    seen = []
    for _ in range(2):
        with installation.serve("--no-demo", "--no-worker"), installation.client(token) as client:
            for _ in range(75):
                item = client.post("/api/projects/flood/labeling/next/").json()
                client.put(f"/api/labeling/{item['id']}/", json={"spans": []}).raise_for_status()
                seen.append(int(item["post"]["external_id"]))
            last = client.post("/api/projects/flood/labeling/next/")
    assert sorted(seen) == list(range(150))
    assert last.status_code == 204


def test_a_replay_with_careless_people_releases_what_the_rules_predict(installation, tmp_path):
    towns = ["Port Arthur", "Corpus Christi", "Nowhere Falls", "San Antonio"]
    tweets = [
        Tweet(
            str(n),
            f"{town} Texas, day {n}",
            "storm",
            "en",
            [Span(0, len(town), "CITY"), Span(len(town) + 1, len(town) + 6, "STAT")],
            [],
        )
        for n, town in enumerate(towns * 6)
    ]
    (tmp_path / "posts.tsv").write_text("id\ttext\n" + "".join(f"{tweet.id}\t{tweet.text}\n" for tweet in tweets))
    figures = replay(installation, [tmp_path / "posts.tsv"], tweets, "storm", error=0.3)
    assert (figures["released"], figures["differing_from_prediction"]) == (24, 0)
    assert figures["reviewed"] > 0
    assert list(figures["decided_in_phase"]) == [1, 2, 3]
