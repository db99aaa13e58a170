import os
import urllib.request

import pytest

from annotator.site.gunicorn import settle_proxies


@pytest.mark.parametrize("system", [{}, {"https": "http://127.0.0.1:9"}])
def test_a_forked_worker_need_not_ask_the_system_for_proxies(monkeypatch, system):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(urllib.request, "getproxies", lambda: system)
    settle_proxies()
    from_environment = urllib.request.getproxies_environment()
    assert from_environment.pop("no")  # Python asks macOS only if the environment gives nothing.
    assert from_environment == system
