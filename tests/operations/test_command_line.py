import gc
import re
import sys

import pytest
from django.core.management import get_commands

from annotator import cli


@pytest.fixture
def toponymist(monkeypatch, capsys):
    """Runs the command line here, and returns its exit status or error, and its output."""
    monkeypatch.setattr(gc, "set_threshold", lambda threshold: None)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "annotator.settings")
    monkeypatch.setattr("django.setup", lambda: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["toponymist", *arguments])
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code, capsys.readouterr().out
        return 0, capsys.readouterr().out

    return run


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"], ["help", "--help"]])
def test_help_lists_every_command_of_ours_with_a_line_and_none_of_djangos(toponymist, arguments):
    status, output = toponymist(*arguments)

    ours = [name for name, app in get_commands().items() if app.startswith("annotator.")]
    ours.remove("run_job")
    listed = re.findall(r"^  (\w+) +[A-Z]\w+", output, re.MULTILINE)
    assert status == 0
    assert sorted(listed) == sorted(ours)
    assert re.search(r"\nRunning a server\n  serve +Run the web server", output)


@pytest.mark.parametrize("arguments", [["help", "import_posts"], ["import_posts", "--help"]])
def test_one_commands_help_shows_its_options(toponymist, arguments):
    status, output = toponymist(*arguments)
    assert status == 0
    assert "usage: toponymist import_posts" in output
    assert "--labels" in output


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("import", "import_posts"), ("create-project", "create_project"), ("runserver", "serve")],
)
def test_an_unknown_command_suggests_the_nearest(toponymist, typed, meant):
    error, _ = toponymist(typed)
    assert f"no command '{typed}'. Did you mean `{meant}`?" in error


@pytest.mark.parametrize("name", ["flush", "runserver", "startproject", "createsuperuser", "loaddata"])
def test_djangos_harmful_commands_are_refused(toponymist, monkeypatch, name):
    monkeypatch.setattr(cli, "execute_from_command_line", lambda argv: pytest.fail(f"{argv} ran"))
    assert f"no command '{name}'" in toponymist(name)[0]
    assert f"no command '{name}'" in toponymist("help", name)[0]


@pytest.mark.parametrize("name", cli.UNLISTED_COMMANDS)
def test_unlisted_commands_are_reached_without_loading_the_others(toponymist, monkeypatch, name):
    monkeypatch.setattr(cli, "load_command_class", lambda app, name: pytest.fail(f"{name} was loaded"))
    status, output = toponymist(name, "--help")
    assert status == 0
    assert f"usage: toponymist {name}" in output
