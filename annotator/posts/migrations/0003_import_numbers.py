from django.db import migrations, models


def keep_numbers(apps, schema_editor):
    """Earlier imports keep the numbers that their reports gave."""
    imports = apps.get_model("posts", "Import").objects.using(schema_editor.connection.alias)
    imports.update(number=models.F("id"))


class Migration(migrations.Migration):
    dependencies = [("posts", "0002_language_index")]

    operations = [
        migrations.AddField(model_name="import", name="number", field=models.PositiveIntegerField(default=0)),
        migrations.RunPython(keep_numbers, migrations.RunPython.noop),
    ]
