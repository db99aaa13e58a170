"""Models move between apps. Their tables have been renamed already, so the database is left as it is."""

from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('dashboards', '0002_rename_tables'),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.RemoveField(
                model_name='pilotround',
                name='project',
            ),
            migrations.RemoveField(
                model_name='pilotround',
                name='tasks',
            ),
            migrations.RemoveField(
                model_name='snapshot',
                name='project',
            ),
            migrations.DeleteModel(
                name='FormerType',
            ),
            migrations.DeleteModel(
                name='PilotRound',
            ),
            migrations.DeleteModel(
                name='Snapshot',
            ),
        ]),
    ]
