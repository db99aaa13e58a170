import pytest

from tests.learning.made import tiny_transformer


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_transformer(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def with_transformer(settings, tiny):
    settings.BASE_MODELS, settings.TUNE_AFTER = {"en": str(tiny), "ar": "off"}, 40
