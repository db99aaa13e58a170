import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('posts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('toponym', models.JSONField(null=True)),
                ('toponym_id', models.CharField(blank=True, db_index=True, max_length=100)),
                ('phase', models.PositiveSmallIntegerField()),
                ('confidence', models.PositiveSmallIntegerField(null=True)),
                ('keyword', models.TextField(blank=True)),
                ('features', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('retired_at', models.DateTimeField(null=True)),
                ('mention', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='links', to='posts.mention')),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('retired_at', None)), fields=('mention',), name='one_link_a_mention')],
            },
        ),
    ]
