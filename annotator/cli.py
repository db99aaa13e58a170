"""The `toponymist` command: Django's command line, limited to the commands that belong here."""

import difflib
import gc
import os
import shutil
import sys
import textwrap
from importlib.metadata import version

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

COMMAND_GROUPS = {
    "Projects and people": ["create_project", "add_member", "sign_in_link", "create_study", "make_checks"],
    "Posts and gazetteers": ["import_posts", "undo_import", "delete_posts", "load_gazetteer"],
    "Models": ["train", "geoparse", "export_model", "adapt"],
    "Results": ["agreement", "release", "experiment"],
    "Running a server": ["serve", "worker", "backup", "restore"],
}
# These run, but only the worker, developers and operators need them. Django's other commands are
# refused: `flush` would erase every project, and `runserver` would start no worker.
UNLISTED_COMMANDS = [
    "run_job",
    "check",
    "shell",
    "migrate",
    "makemigrations",
    "showmigrations",
    "makemessages",
    "compilemessages",
    "clearsessions",
    "spectacular",
]
# What someone who knows Django is looking for.
REPLACEMENTS = {
    "runserver": "serve",
    "startproject": "create_project",
    "createsuperuser": "add_member",
    "changepassword": "sign_in_link",
    "dumpdata": "backup",
    "loaddata": "restore",
}
HELP_WORDS = ("help", "--help", "-h")
NAME_COLUMN_WIDTH = 18


def main() -> None:
    # This overrides the shell, which may hold the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    # Imports and releases make many objects and few cycles, so collecting often only wastes time.
    gc.set_threshold(50_000)

    arguments = sys.argv[1:]
    if arguments and arguments[0] in HELP_WORDS:
        arguments = [*arguments[1:2], "--help"]
    if not arguments or arguments[0] in HELP_WORDS:
        print(help_text())
    elif arguments[0] in ("version", "--version"):
        print(version("toponymist"))
    elif arguments[0] in listed_commands() + UNLISTED_COMMANDS:
        execute_from_command_line(["toponymist", *arguments])
    else:
        sys.exit(unknown_command_error(arguments[0]))


def listed_commands() -> list[str]:
    names = []
    for group in COMMAND_GROUPS.values():
        names += group
    return names


def help_text() -> str:
    """This imports every command, so only the list itself pays for that."""
    django.setup()
    lines = ["Usage: toponymist COMMAND [options]"]
    for title, names in COMMAND_GROUPS.items():
        lines += ["", title]
        lines += [_help_line(name) for name in names]
    lines += ["", "`toponymist help COMMAND` shows a command's options."]
    return "\n".join(lines)


def _help_line(name: str) -> str:
    command = load_command_class(get_commands()[name], name)
    first_sentence = command.help.partition(". ")[0].removesuffix(".")
    return textwrap.fill(
        first_sentence,
        width=max(shutil.get_terminal_size().columns, 3 * NAME_COLUMN_WIDTH),
        initial_indent=f"  {name} ".ljust(NAME_COLUMN_WIDTH),
        subsequent_indent=" " * NAME_COLUMN_WIDTH,
    )


def unknown_command_error(name: str) -> str:
    message = f"Toponymist has no command {name!r}."
    if nearest := _nearest_command(name):
        message += f" Did you mean `{nearest}`?"
    return f"{message} `toponymist help` lists the commands."


def _nearest_command(name: str) -> str:
    if name in REPLACEMENTS:
        return REPLACEMENTS[name]
    for command in listed_commands():
        if name and command.startswith(name):
            return command
    similar = difflib.get_close_matches(name, listed_commands(), n=1)
    return similar[0] if similar else ""
