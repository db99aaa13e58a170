"""What docs/importing.md says of the ids that a release replaced."""

from tests.importing.made import command, jsonl, post
from tests.releases.made import release

URI = "at://did:plc:abcdefghijklmnop/app.bsky.feed.post/3k"


def test_a_replaced_id_is_rejected_without_its_text_and_is_a_new_post_with_it(team, load, tmp_path):
    load("a.jsonl", jsonl(post(URI, "Flood in Kochi", "Kochi")), "--labels", "gold")
    full = release(team, tmp_path)
    ids_only = release(team, tmp_path, "1.0", "--ids-only")

    result = command("import_posts", team.project.slug, ids_only.path, "--labels", "gold")
    [rejected] = result["rejected"]
    assert "the project has no post “post-" in rejected["reason"]

    result = command("import_posts", team.project.slug, full.path, "--labels", "gold")
    assert (result["added"], result["rejected"], team.project.posts.count()) == (1, [], 2)
