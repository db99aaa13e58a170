from django.db import migrations, models
from django.utils.translation import gettext, override


def store_translations(apps, schema_editor):
    """The starting guidelines were translated as they were shown."""
    for guidelines in apps.get_model("projects", "Guidelines").objects.exclude(text=""):
        with override("ar"):
            arabic = gettext(guidelines.text)
        if arabic != guidelines.text:
            guidelines.translations = {"ar": arabic}
            guidelines.save(update_fields=["translations"])


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='guidelines',
            name='change',
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name='guidelines',
            name='outdated',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='guidelines',
            name='translations',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='project',
            name='merged_types',
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.RunPython(store_translations, migrations.RunPython.noop),
    ]
