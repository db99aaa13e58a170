"""The tables take the names of the apps that their models move to."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [('assignments', '0002_deciding_again'), ('crowd', '0002_codes_shown'), ('dashboards', '0001_initial'), ('linking', '0001_initial')]

    operations = [
        migrations.AlterModelTable('task', 'workflow_task'),
        migrations.AlterModelTable('assignment', 'workflow_assignment'),
    ]
