import threading

import pytest

from annotator.gazetteer import nominatim
from tests.gazetteer.made_up import Stub


@pytest.fixture
def admin(team):
    return team.person("admin")


@pytest.fixture(autouse=True)
def stub(monkeypatch):
    """It is the public server in every test here, so that none can reach the real one."""
    with Stub() as stub:
        monkeypatch.setattr(nominatim, "PUBLIC_URL", stub.url)
        threading.Thread(target=stub.serve_forever, args=[0.005], daemon=True).start()
        yield stub
        stub.awake.set()
        stub.shutdown()


@pytest.fixture
def own(stub, settings):
    settings.NOMINATIM_URL = stub.url
    return stub
