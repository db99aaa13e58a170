import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0001_initial'),
        ('posts', '0003_import_numbers'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.AlterField(
            model_name='addition',
            name='kind',
            field=models.CharField(choices=[('suggestion', 'Suggestion'), ('decision', 'Decision'), ('annotation', 'Annotation'), ('link', 'Link'), ('copy', 'Copy')], max_length=10),
        ),
        migrations.CreateModel(
            name='Repeat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('has_text', models.BooleanField()),
                ('labels', models.CharField(blank=True, max_length=12)),
            ],
        ),
        migrations.AddConstraint(
            model_name='import',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='one_import_a_number'),
        ),
        migrations.AddField(
            model_name='repeat',
            name='batch',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='repeats', to='posts.import'),
        ),
        migrations.AddField(
            model_name='repeat',
            name='post',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='posts.post'),
        ),
    ]
