"""Models move between apps. Their tables have been renamed already, so the database is left as it is."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('crowd', '0002_codes_shown'),
        ('workflow', '0001_move_models'),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.AlterField(
                model_name='check',
                name='link',
                field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='workflow.link'),
            ),
            migrations.AlterField(
                model_name='check',
                name='task',
                field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='question', serialize=False, to='workflow.task'),
            ),
            migrations.AlterField(
                model_name='mark',
                name='assignment',
                field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='mark', serialize=False, to='workflow.assignment'),
            ),
        ]),
    ]
