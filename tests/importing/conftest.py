import pytest

from tests.importing.made import as_bytes, command


@pytest.fixture
def load(team, tmp_path):
    """`load("a.csv", content, "--labels", "gold")` runs import_posts on such a file."""

    def load(name, content, *options, into=team):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return command("import_posts", into.project.slug, path, *options)

    return load
