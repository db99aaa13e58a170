"""The site behind a real nginx, with the configuration that we ship and HTTPS on loopback."""

import contextlib
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from tests.installation import ROOT, Installation, free_port, wait_for

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextlib.contextmanager
def nginx(folder, port, upstream):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    server = (ROOT / "docker" / "nginx.conf").read_text()
    for shipped, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/toponymist/fullchain.pem": str(certificate),
        "/etc/ssl/toponymist/privkey.pem": str(key),
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
    }.items():
        assert shipped in server
        server = server.replace(shipped, ours)
    paths = "".join(f"{name}_temp_path {folder}/{name};" for name in TEMPORARY)
    main = f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}} http {{ {paths} \n{server} }}"
    (folder / "nginx.conf").write_text(main)
    process = subprocess.Popen(["nginx", "-c", folder / "nginx.conf", "-e", folder / "nginx.log"])
    try:
        wait_for(lambda: process.poll() is not None or listens(port))
        assert process.poll() is None, (folder / "nginx.log").read_text()
        yield
    finally:
        process.terminate()
        process.wait(30)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    site = Installation(folder / "home", TOPONYMIST_URL=f"https://localhost:{port}")
    site.run("create_project", "flood", "--control-share", "0")
    (folder / "posts.txt").write_text("\n".join(f"Water is rising, says report number {n}" for n in range(12)))
    site.run("import_posts", "flood", folder / "posts.txt")
    with site.serve("--no-demo"), nginx(folder, port, site.port):
        yield site


def test_someone_signs_in_by_link_and_then_by_password(site, new_page):
    link = site.json("add_member", "flood", "nour", "--role", "admin")["sign_in_url"]
    page = new_page(ignore_https_errors=True)
    page.goto(link)
    page.goto(f"{site.env['TOPONYMIST_URL']}/account/")
    for field in page.locator("input[type=password]").all():
        field.fill("a long walk by the river")
    page.locator("button[value=password]").click()
    expect(page.get_by_text("Your password is set.")).to_be_visible()
    assert all(cookie["secure"] for cookie in page.context.cookies())

    page = new_page(ignore_https_errors=True)
    page.goto(f"{site.env['TOPONYMIST_URL']}/p/flood/members/")
    page.locator("input[name=username]").fill("nour")
    page.locator("input[name=password]").fill("a long walk by the river")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Members")).to_be_visible()


def take_part(link, name):
    """Go through a study as a browser would. Returns the last page."""
    origin = str(httpx.URL(link).join("/")).rstrip("/")
    with httpx.Client(base_url=origin, verify=False, follow_redirects=True, timeout=60) as worker:

        def send(method, url, **body):
            headers = {"X-CSRFToken": worker.cookies["csrftoken"], "Origin": origin}
            return worker.request(method, url, headers=headers, **body).raise_for_status()

        worker.get(link)
        send("POST", link, data={"consent": "on", "participant": name})
        send("POST", link, data={"read": ""})
        for number in range(1, 4):
            send("POST", link, data={"number": number, "spans": "[]"})
        worker.get(link)
        while (item := send("POST", "/api/projects/flood/labeling/next/")).status_code == 200:
            send("PUT", f"/api/labeling/{item.json()['id']}/", json={"spans": []})
        return worker.get(link).text


def test_six_workers_do_a_study_at_once_and_no_post_gets_a_fourth_vote(site):
    link = site.json("create_study", "flood", "--posts", 6, "--completion-code", "DONE1234")["url"]
    assert link.startswith("https://localhost:")
    with ThreadPoolExecutor(6) as pool:
        endings = list(pool.map(take_part, [link] * 6, [f"worker{n}" for n in range(6)]))
    assert all("DONE1234" in page for page in endings)
    votes = "FROM workflow_assignment WHERE state = 'submitted'"
    assert max(count for (count,) in site.sql(f"SELECT count(*) {votes} GROUP BY task_id")) == 3
    assert site.sql(f"SELECT count(DISTINCT member_id) {votes}") == [(6,)]
