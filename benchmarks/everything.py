"""Times every page, endpoint and command on generated projects, a third of each done. Times are in milliseconds.

With TEST_DATABASE_URL and TEST_CELERY_BROKER_URL it runs on PostgreSQL and Redis.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import httpx

from benchmarks.serving import clients, first_candidate, median_ms, timed, work
from tests.installation import ROOT, Installation, wait_for

API = "/api/projects/bench/"
URLS = re.findall(r"^\w+ +((?:p|api/projects)/<slug>/\S*)$", (ROOT / "tests/site/urls.txt").read_text(), re.M)
# Pages are timed as they open, and those that take a question also with one.
ASKED = [
    "posts/?q=boats", "posts/?q=nowhere", "posts/?state=review", "posts/?type=lan", "posts/?by=<member>",
    "posts/?event=<event>", "map/?event=<event>", "checks/new/?q=boats", f"{API}gazetteer/?q=Kochi",
    f"{API}gazetteer/reverse/?lat=13&lon=77", f"{API}likely-type/?text=Kakaka&event=Flood 2",
]  # fmt: skip
THINGS = {
    "post": "MAX(id) FROM posts_post WHERE decided_at IS NOT NULL",
    "event": "MAX(id) FROM projects_event",
    "type": "MIN(id) FROM projects_mentiontype",
    "member": "MIN(id) FROM projects_member",
    "import": "MAX(number) FROM posts_import",
    "job": "MAX(id) FROM jobs_job",
    "check": "MAX(task_id) FROM crowd_check",
    "study": "MAX(id) FROM crowd_study",
}


def once(action, *args):
    return median_ms([timed(action, *args)])


def new_posts(name, count):
    return [{"id": f"{name}{n}", "text": f"Water is rising in Kochi near bridge {name} {n}"} for n in range(count)]


def signed_in(site, *roles):
    link = site.json("add_member", "bench", "-".join(roles), "--role", *roles)["sign_in_url"]
    client = httpx.Client(base_url=f"{site.url}/p/bench/", timeout=600)
    client.get(link, headers={"Sec-Fetch-Mode": "navigate"})
    client.get("")
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


def the_work(site):
    def one_word(item):
        return {"spans": [{"start": start, "end": end, "type": "ctc"} for start, end in item["post"]["tokens"][:1]]}

    people, meta = clients(site, 3), site.client(site.json("add_member", "bench", "meta", "--role", "meta")["token"])
    turns = [("labeling", one_word, people), ("linking", first_candidate, people[:2]), ("review", one_word, [meta])]
    with site.serve("--no-demo", "--no-worker"):
        for kind, answer, team in turns:
            rounds = 20 if kind == "review" else 100
            took = [timed(work, client, kind, answer) for _ in range(rounds) for client in team]
            yield f"{kind}: next + submit", median_ms(took)


def light_commands(site):
    file = site.home / "new.jsonl"
    file.write_text("\n".join(map(json.dumps, new_posts("file", 100))))
    yield from commands(
        site,
        ("add_member", "bench", "newcomer", "--role", "annotator"),
        ("sign_in_link", "newcomer"),
        ("import_posts", "bench", file, "--event", "Flood 2"),
        ("geoparse", "bench", file, "--event", "Flood 2"),
        ("make_checks", "bench"),
        ("create_study", "bench", "--posts", 20, "--completion-code", "DONE"),
        ("delete_posts", "bench", "file0"),
    )


def pages(site):
    """As someone with every role sees them, once their figures have been worked out."""
    client = signed_in(site, "annotator", "meta", "expert", "admin")
    things = {"slug": "bench"} | {name: site.sql(f"SELECT {query}")[0][0] for name, query in THINGS.items()}
    with site.start("worker", "--queues", "figures"):
        urls = {}
        for pattern in [*(f"/{url}" for url in URLS), *(url if url[0] == "/" else f"/p/bench/{url}" for url in ASKED)]:
            if things.keys() >= set(re.findall(r"<(\w+)>", pattern)):
                url = site.url + re.sub(r"<(\w+)>", lambda name: str(things[name[1]]), pattern)
                if client.get(url).status_code not in (400, 405):
                    urls[re.sub(r"^/p/[^/]+|/projects/[^/]+", "", pattern)] = url
        wait_for(lambda: not site.sql("SELECT 1 FROM jobs_job WHERE queue = 'figures' AND state != 'done'"), 1800)
        for name, url in urls.items():
            yield f"GET {name}", median_ms([timed(send, client, "GET", url) for _ in range(5)])
    for role in ("annotator", "meta", "admin"):
        alone = signed_in(site, role)
        yield f"GET / as {role} only", median_ms([timed(send, alone, "GET", "") for _ in range(5)])
    yield from changes(site, client, things)


def changes(site, client, things):
    settings = {"name": "Bench", "annotators": 3, "disputes": "review", "control_share": 0.1, "lease_minutes": 30}
    for path, body in {
        "posts/": {"posts": new_posts("sent", 20), "event": "Flood 2"},
        "posts/delete/": {"ids": ["sent0"]},
        "geoparse/": {"text": "Water is rising in Kochi", "event": "Flood 2"},
        "pins/": {"name": "Camp", "lat": 13, "lon": 77},
    }.items():
        yield f"POST /api/{path}", once(send, client, "POST", site.url + API + path, {"json": body})
    for name, path, form in (
        ("", "guidelines/", {"text": "Mark places."}),
        (", inviting", "members/", {"username": "invited", "roles": ["annotator"]}),
        ("", "settings/", settings | {"order": "random"}),
        (", a new one", "events/", {"name": "Storm"}),
        (", its countries", "events/{event}/", {"name": "Flood 16", "countries": "LK"}),
        ("", "posts/{post}/reopen/", {}),
        ("", "progress/offer-again/", {}),
        ("", "pilot/start/", {"posts": 10}),
        (", removing", "members/{member}/", {"roles": ["annotator"], "remove": ""}),
        ("", "types/merge/", {"source": "reg", "target": "sta", "sure": "on"}),
    ):
        yield f"POST /{path}{name}", once(send, client, "POST", path.format(**things), {"data": form})


def send(client, method, url, body={}):  # noqa: B006  (never changed)
    reply = client.request(method, url, **body)
    assert reply.status_code < 400 and "errorlist" not in reply.text, (url, reply.status_code, reply.text[:300])


def heavy_commands(site):
    yield from commands(
        site,
        ("undo_import", "bench", site.sql("SELECT MIN(number) FROM posts_import")[0][0], "--force"),
        ("agreement", "bench"),
        ("train", "bench", "--quick"),
        ("release", "bench", "1.0", "--out", site.home / "release"),
        ("backup", site.home / "backup.zip"),
    )


def commands(site, *lines):
    return ((f"toponymist {line[0]}", once(site.run, *line)) for line in lines)


def measure(home, size, options):
    site = Installation(home)
    site.run("migrate")
    if not site.sql("SELECT 1 FROM projects_project"):
        make = f"from benchmarks.large_project import *; large_project('bench', {size}, {options.seed})"
        site.run("shell", "--no-imports", "-c", make)
    yield from the_work(site)
    yield from light_commands(site)
    with site.serve("--no-demo", "--no-worker"):
        yield from pages(site)
    if not options.light:
        yield from heavy_commands(site)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="+", help="in posts, such as 16000 1000000")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--light", action="store_true", help="leave out the commands that go through every post")
    parser.add_argument("--home", help="use the projects in this folder's SIZE folders, where there are any")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = [dict(measure(Path(options.home or scratch, str(size)), size, options)) for size in options.sizes]
    print(f"{'':<50}", *(f"{size:>10,}" for size in options.sizes))
    for name in sorted(runs[0], key=lambda name: -runs[-1][name] / runs[0][name]):
        print(f"{name:<50}", *(f"{run[name]:>10,.1f}" for run in runs), f"{runs[-1][name] / runs[0][name]:>7.1f}x")


if __name__ == "__main__":
    main()
