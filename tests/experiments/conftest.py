import functools

import pytest

from tests.experiments import toy


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return functools.cache(lambda family: toy.tiny(tmp_path_factory.mktemp(family), family))


@pytest.fixture
def release(db, tmp_path):
    return toy.folder(tmp_path / "release")
