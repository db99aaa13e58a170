from django.db import migrations


def note_checks(apps, schema_editor):
    with_checks = apps.get_model("crowd", "Check").objects.values("task__project")
    apps.get_model("projects", "Project").objects.filter(pk__in=with_checks).update(has_checks=True)


class Migration(migrations.Migration):
    dependencies = [("crowd", "0003_move_models"), ("projects", "0004_has_checks")]

    operations = [migrations.RunPython(note_checks, migrations.RunPython.noop)]
