import json

from tests.installation import Installation, wait_for
from tests.learning.made import sentences
from tests.team import span

WAITING = "SELECT source FROM posts_suggestion JOIN posts_post ON id = post_id WHERE decided_at IS NULL"


def test_a_worker_tunes_a_transformer_while_people_label_and_it_pre_annotates_later_posts(tmp_path, tiny):
    site = Installation(tmp_path / "home", TOPONYMIST_MODEL_EN=str(tiny), TOPONYMIST_TUNE_AFTER="100")
    villages = dict(sentences(160))
    file = tmp_path / "posts.jsonl"
    file.write_text("\n".join(json.dumps({"id": n, "text": text}) for n, text in enumerate(villages)))
    site.run("create_project", "flood", "--annotators", 1, "--control-share", 0)
    site.run("import_posts", "flood", file)
    client = site.client(site.json("add_member", "flood", "ana", "--role", "annotator", "admin")["token"])

    def following():
        item = client.post("/api/projects/flood/labeling/next/").json()
        return item, [span(item["post"]["text"], villages[item["post"]["text"]])]

    with site.serve("--no-demo"):
        for _ in range(120):
            item, spans = following()
            client.put(f"/api/labeling/{item['id']}/", json={"spans": spans}).raise_for_status()
        wait_for(lambda: (rows := site.sql(WAITING)) and all("+v" in source for (source,) in rows), 240)
        item, spans = following()
    assert item["suggestions"] == spans
