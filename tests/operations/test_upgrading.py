from django.core.management import call_command

# A made-up later version, whose migration adds a column and fills it from the rows that it finds.
LATER_SETTINGS = """
from annotator.settings import *
MIGRATION_MODULES = {"operations": "later_migrations"}
"""
LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("projects", "__first__")]
    operations = [
        migrations.RunSQL("ALTER TABLE projects_project ADD shout text"),
        migrations.RunSQL("UPDATE projects_project SET shout = upper(slug)"),
    ]
"""


def test_the_migrations_say_what_the_models_say(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_a_later_version_upgrades_the_database_and_old_archives_and_the_earlier_one_then_refuses(
    installation, tmp_path
):
    (tmp_path / "later_migrations").mkdir()
    (tmp_path / "later_migrations" / "__init__.py").touch()
    (tmp_path / "later_migrations" / "0001_shout.py").write_text(LATER_MIGRATION)
    (tmp_path / "later_settings.py").write_text(LATER_SETTINGS)
    later = ["--pythonpath", tmp_path, "--settings", "later_settings"]
    shouts = "SELECT slug, shout FROM projects_project ORDER BY id"

    installation.run("create_project", "flood")
    installation.run("backup", tmp_path / "before.zip", *later)
    assert installation.sql("SELECT name FROM django_migrations WHERE app = 'operations'") == []

    installation.run("create_project", "quake", *later)
    assert installation.sql(shouts) == [("flood", "FLOOD"), ("quake", None)]
    installation.run("restore", tmp_path / "before.zip", "--replace", *later)
    assert installation.sql(shouts) == [("flood", "FLOOD")]

    assert "later version" in installation.run("create_project", "storm", check=False).stderr


def test_a_database_and_an_archive_from_the_first_migrations_open_whole(installation, tmp_path):
    (tmp_path / "posts.txt").write_text("Rain in Kochi\nمطر في جدة")
    installation.run("create_project", "flood")
    installation.run("import_posts", "flood", tmp_path / "posts.txt")
    posts = installation.sql("SELECT * FROM posts_post ORDER BY id")
    installation.run("migrate", "posts", "0001")
    installation.run("backup", tmp_path / "first.zip")
    for command in (["agreement", "flood"], ["restore", tmp_path / "first.zip", "--replace"]):
        installation.run(*command)
        installation.run("migrate", "--check")
        assert installation.sql("SELECT * FROM posts_post ORDER BY id") == posts


def test_a_backup_of_a_half_upgraded_database_is_refused_rather_than_missing_columns(installation, tmp_path):
    installation.run("create_project", "flood")
    installation.run("migrate", "workflow", "zero")
    refused = installation.run("backup", tmp_path / "half.zip", check=False)
    assert (refused.returncode, "cut short" in refused.stderr, (tmp_path / "half.zip").exists()) == (1, True, False)
    installation.run("migrate")
    installation.run("backup", tmp_path / "half.zip")
