import ast

from django.conf import settings

from tests.installation import ROOT, Installation


def imports(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file.relative_to(ROOT).as_posix(), package + name.name) for name in node.names)


def forbidden(folder, *packages):
    return [(file, name) for file, name in imports(folder) if f"{name}.".startswith(tuple(f"{p}." for p in packages))]


def test_an_app_imports_only_from_those_before_it():
    for index, area in enumerate(settings.AREAS):
        assert forbidden(f"annotator/{area}", *(f"annotator.{later}" for later in settings.AREAS[index + 1 :])) == []


def test_the_models_know_no_django_and_only_experiments_import_experiments():
    assert forbidden("modelserver", "django", "annotator") == []
    users = {
        file for folder in ("modelserver", "annotator") for file, _ in forbidden(folder, "modelserver.experiments")
    }
    assert users
    assert [file for file in users if "/experiments/" not in file] == []


def test_a_command_starts_without_the_slow_imports(tmp_path):
    program = "import sys; print(*sorted({'rest_framework', 'numpy', 'celery', 'torch'} & sys.modules.keys()))"
    assert Installation(tmp_path).run("shell", "--no-imports", "-c", program).stdout.strip() == ""
