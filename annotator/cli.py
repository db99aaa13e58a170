import gc
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Not a default: the shell may hold the settings of another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    # Imports and releases make many objects and few cycles, so collecting often only wastes time.
    gc.set_threshold(50_000)
    execute_from_command_line(["toponymist", *sys.argv[1:]])
