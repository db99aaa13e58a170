import ast
import re
import traceback

from django.conf import settings
from django.db import connection

from tests.installation import ROOT, Installation
from tests.workflow.machine import Machine

WRITE = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "(workflow_(task|assignment|link)|posts_mention)"')


def imports(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file.relative_to(ROOT).as_posix(), package + name.name) for name in node.names)


def forbidden(folder, *packages):
    return [(file, name) for file, name in imports(folder) if f"{name}.".startswith(tuple(f"{p}." for p in packages))]


def test_an_app_imports_only_from_those_before_it():
    for index, area in enumerate(settings.APPS):
        assert forbidden(f"annotator/{area}", *(f"annotator.{later}" for later in settings.APPS[index + 1 :])) == []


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


def test_no_upward_call_hides_behind_a_signal_or_a_dotted_path():
    hiding = ("django.dispatch", "django.db.models.signals", "django.utils.module_loading", "importlib.import_module")
    assert forbidden("annotator", *hiding) == []


def test_only_the_workflow_changes_tasks_answers_and_mentions(db):
    """Every statement that writes to these tables, in a run of every action, comes from the workflow app."""
    writers = set()

    def note_writer(execute, sql, params, many, context):
        if WRITE.match(sql):
            files = [frame.filename for frame in traceback.extract_stack()]
            apps = [file.split("/annotator/")[-1] for file in files if "/annotator/" in file]
            callers = [file for file in apps if file != "posts/bulk.py" and not file.startswith("sqlite3/")]
            writers.update(file.partition("/")[0] for file in callers[-1:])
        return execute(sql, params, many, context)

    with connection.execute_wrapper(note_writer):
        machine = Machine(seed=0)
        for action in machine.actions():
            machine.do(machine.work_together)
            machine.do(action)
    assert writers == {"workflow"}
