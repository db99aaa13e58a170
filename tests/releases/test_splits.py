from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from annotator.releases import splits
from annotator.workflow.deciding_posts import decide_post
from annotator.workflow.mentions import all_mentions
from annotator.workflow.reopening import reopen_post
from tests.releases.made import decided, release

MORNING = datetime(2018, 8, 15, 6, tzinfo=UTC)


def at_random(keys, earlier=None, control=()):
    known = [(earlier or {}).get(key, splits.NONE) for key in keys]
    chosen = splits.at_random(np.array(keys, "i8"), np.isin(keys, control), np.array(known, "i1"), [64, 16, 20])
    return chosen.tolist()


@given(st.lists(st.lists(st.integers(-40, 40), max_size=40), max_size=5))
def test_a_text_has_one_split_however_the_project_grows(batches):
    keys, earlier = [], {}
    for batch in batches:
        keys += batch
        for key, split in zip(keys, at_random(keys, earlier), strict=True):
            assert earlier.setdefault(key, split) == split != splits.NONE


@given(st.lists(st.integers(-(2**63), 2**63 - 1), unique=True, min_size=1, max_size=200), st.integers(1, 30))
def test_the_shares_are_right_to_a_post_at_every_size(keys, step):
    earlier = {}
    for size in range(1, len(keys) + 1, step):
        chosen = at_random(keys[:size], earlier)
        earlier = dict(zip(keys, chosen, strict=False))
        assert np.abs(np.bincount(chosen, minlength=3) - size * np.array([0.64, 0.16, 0.2])).max() <= 1


def test_a_huge_group_of_copies_does_not_swamp_the_test_set():
    assert np.bincount(at_random([0] * 60 + list(range(1, 41)), control=[0])).tolist() == [64, 16, 20]


def test_control_posts_go_to_test_first(team, tmp_path):
    decided(team, 21)
    control = decided(team, 4, sample="control")
    folder = release(team, tmp_path)
    assert folder.sizes() == [16, 4, 5]
    assert {folder.splits()[post.external_id] for post in control} == {"test"}


def test_a_post_and_its_late_copy_keep_its_split_even_after_it_missed_a_release(team, tmp_path):
    posts = {post.external_id: post for post in decided(team, 25)}
    first = release(team, tmp_path, "1").splits()
    tested = [posts[key] for key, split in first.items() if split == "test"]
    for post in tested:
        reopen_post(post)
    decided(team, 20, sample="control")
    release(team, tmp_path, "2")
    assert release(team, tmp_path, "other", "--shares", "100/0/0").sizes() == [40, 0, 0]
    for post in tested:
        decide_post(post, all_mentions(post), [], "review")
    copy = team.post("RT", decided=True, copy_key=tested[0].copy_key)
    last = release(team, tmp_path, "3").splits()
    assert first.items() <= last.items()
    assert last[copy.external_id] == "test"


def test_by_time_the_newest_are_the_test_set_and_a_copy_goes_with_its_original(team, tmp_path):
    posts = [team.post("Rain", decided=True, posted_at=MORNING - timedelta(hours=n)) for n in range(9)][::-1]
    posts.append(team.post("RT Rain", decided=True, posted_at=MORNING + timedelta(9), copy_key=posts[0].copy_key))
    undated = team.post("Rain, some day", decided=True)
    folder = release(team, tmp_path, "1", "--split", "time", "--shares", "60/20/20")
    assert [folder.splits()[post.external_id] for post in posts] == [
        *["train"] * 5,
        "dev",
        "dev",
        "test",
        "test",
        "train",
    ]
    assert undated.external_id not in folder.splits()
    assert folder.json("manifest.json")["left_out"]["undated"] == 1


def test_by_event_no_event_and_no_text_is_in_two_splits(team, tmp_path):
    [original, *_] = decided(team, 20, event="Harvey")
    decided(team, 2, event="Idai")
    decided(team, 3, event="Irma")
    copy = team.post("Pray for us", decided=True, event="Irma", copy_key=original.copy_key)

    def events(folder):
        return [{line["event"] for line in folder.lines(f"{split}.jsonl")} for split in ("train", "dev", "test")]

    folder = release(team, tmp_path, "1", "--split", "event")
    assert events(folder) == [{"Harvey"}, {"Idai"}, {"Irma"}]
    assert copy.external_id not in folder.splits()
    assert "whose text is also in an event of another split: 1" in folder.said
    chosen = release(team, tmp_path, "2", "--split", "event", "--test-events", "Idai")
    assert events(chosen) == [{"Harvey", "Irma"}, set(), {"Idai"}]


@pytest.mark.parametrize(("scheme", "words"), [("time", "has a date"), ("event", "two events or more")])
def test_a_split_that_cannot_be_made_is_refused_and_leaves_the_version_free(team, tmp_path, scheme, words):
    decided(team, 5)
    with pytest.raises(CommandError, match=words):
        release(team, tmp_path, "1", "--split", scheme)
    assert release(team, tmp_path, "1").sizes() == [3, 1, 1]
