import json

from playwright.sync_api import expect

from tests.installation import wait_for
from tests.operations.load import Load, harm, imported, job_state, one, rows, set_up, upload, wait_for_job


def test_an_upload_with_no_worker_says_so_and_runs_once_when_one_starts(installation, new_page):
    set_up(installation, people=0, posts=0)
    content = "\n".join(map(json.dumps, rows(20, "uploaded"))).encode()
    with installation.serve("--no-demo", "--no-worker", "--web-workers", 1):
        page = new_page()
        page.goto(installation.json("sign_in_link", "admin")["sign_in_url"])
        page.goto(f"{installation.url}/p/flood/imports/")
        page.set_input_files("[name=files]", {"name": "posts.jsonl", "mimeType": "text/plain", "buffer": content})
        page.get_by_role("button", name="Upload and preview").click()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("No worker is running")).to_be_visible(timeout=30_000)
        assert imported(installation, "uploaded") == 0
        with installation.start("worker"):
            expect(page.locator("progress")).to_have_count(0, timeout=90_000)
    assert imported(installation, "uploaded") == 20
    assert installation.sql("SELECT state, attempt FROM jobs_job WHERE kind = 'import'") == [("done", 1)]


def test_ten_people_submit_fifty_times_each_during_an_import_of_50_000_posts(installation):
    admin, tokens = set_up(installation, people=10, posts=0)
    with installation.serve("--no-demo"):
        job = upload(installation.client(admin), 50_000, "many")
        wait_for(lambda: imported(installation, "many"))
        with Load([installation.client(token) for token in tokens], each=50) as load:
            load.wait_for_more()
            assert job_state(installation, job) == "running"
            load.join()
        assert wait_for_job(installation, job, 600) == "done"
    assert load.statuses == {200: 1000}
    assert one(installation, "SELECT count(*) FROM workflow_assignment WHERE state = 'submitted'") == 500
    assert not harm(installation, load.acknowledged)
    assert imported(installation, "many") == 50_000
