from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0003_invitations'),
    ]

    operations = [
        migrations.AddField(
            model_name='project',
            name='has_checks',
            field=models.BooleanField(default=False),
        ),
    ]
