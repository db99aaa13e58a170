"""Models move between apps. Their tables have been renamed already, so the database is left as it is."""

from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('assignments', '0004_move_models'),
        ('crowd', '0003_move_models'),
        ('dashboards', '0003_move_models'),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.DeleteModel(
                name='Assignment',
            ),
            migrations.DeleteModel(
                name='Task',
            ),
        ]),
    ]
