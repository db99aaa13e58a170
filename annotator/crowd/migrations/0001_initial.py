import annotator.crowd.models
import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('assignments', '0001_initial'),
        ('linking', '0001_initial'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Rule',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('share', models.FloatField(default=0.1, help_text='Newcomers, and people below the bar, get three times as many. 0 leaves only the qualification.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.5)], verbose_name='share of items that are checks')),
                ('bar', models.FloatField(default=0.8, help_text='The mean score expected on checks. 0 pauses nobody.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('allowance', models.FloatField(default=2.0, help_text='Someone is paused once their last 20 checks fall short of the bar by more than this many points.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(20)])),
            ],
        ),
        migrations.CreateModel(
            name='SetAside',
            fields=[
                ('member', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='set_aside', serialize=False, to='projects.member')),
                ('paused_before', models.CharField(blank=True, max_length=300)),
            ],
        ),
        migrations.CreateModel(
            name='Check',
            fields=[
                ('task', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='question', serialize=False, to='assignments.task')),
                ('revision', models.PositiveIntegerField()),
                ('practice', models.BooleanField(default=False)),
                ('note', models.CharField(blank=True, max_length=500)),
                ('carries', models.JSONField(default=dict)),
                ('withdrawn', models.BooleanField(default=False)),
                ('link', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='linking.link')),
            ],
        ),
        migrations.CreateModel(
            name='Mark',
            fields=[
                ('assignment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='mark', serialize=False, to='assignments.assignment')),
                ('score', models.FloatField()),
                ('counts', models.BooleanField(default=True)),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='marks', to='projects.member')),
                ('question', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='marks', to='crowd.check')),
            ],
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(default=annotator.crowd.models.new_key, max_length=24, unique=True)),
                ('name', models.CharField(help_text='Workers see it.', max_length=200)),
                ('stage', models.CharField(choices=[('label', 'Labelling'), ('link1', 'Linking, phase 1')], default='label', max_length=10, verbose_name='work')),
                ('items', models.PositiveIntegerField(default=50, help_text='Hidden checks are among them.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(5000)], verbose_name='items a participant')),
                ('places', models.PositiveIntegerField(default=100, help_text='Everyone who consents counts.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)], verbose_name='participants at most')),
                ('languages', models.JSONField(blank=True, default=list)),
                ('countries', models.JSONField(blank=True, default=list)),
                ('consent', models.TextField(blank=True, help_text='Markdown: who runs the study, why, and how to reach you. It follows the notice on content and data.', verbose_name='your part of the consent notice')),
                ('questions', models.PositiveSmallIntegerField(default=5, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(50)], verbose_name='questions in the qualification')),
                ('pass_mark', models.FloatField(default=0.6, help_text='The mean score needed on them.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('completion_code', models.CharField(default=annotator.crowd.models.new_code, max_length=100, validators=[django.core.validators.RegexValidator('\\A[A-Za-z0-9][A-Za-z0-9_.@-]*\\Z', 'Use Latin letters and digits, and _ . @ or - after them.')])),
                ('screened_out_code', models.CharField(default=annotator.crowd.models.new_code, max_length=100, validators=[django.core.validators.RegexValidator('\\A[A-Za-z0-9][A-Za-z0-9_.@-]*\\Z', 'Use Latin letters and digits, and _ . @ or - after them.')], verbose_name='code for failing the qualification')),
                ('no_work_code', models.CharField(default=annotator.crowd.models.new_code, max_length=100, validators=[django.core.validators.RegexValidator('\\A[A-Za-z0-9][A-Za-z0-9_.@-]*\\Z', 'Use Latin letters and digits, and _ . @ or - after them.')], verbose_name='code when no work is left')),
                ('stopped_code', models.CharField(default=annotator.crowd.models.new_code, max_length=100, validators=[django.core.validators.RegexValidator('\\A[A-Za-z0-9][A-Za-z0-9_.@-]*\\Z', 'Use Latin letters and digits, and _ . @ or - after them.')], verbose_name='code for being paused')),
                ('paused', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='studies', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Participant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(db_index=True, max_length=100)),
                ('prolific', models.BooleanField(default=False)),
                ('prolific_study', models.CharField(blank=True, max_length=100)),
                ('prolific_session', models.CharField(blank=True, max_length=100)),
                ('step', models.CharField(choices=[('guidelines', 'Guidelines'), ('practice', 'Practice'), ('qualification', 'Qualification'), ('batch', 'Batch'), ('completed', 'Completed'), ('ran_out', 'Completed: the work ran out'), ('screened_out', 'Failed the qualification'), ('no_work', 'Found no work'), ('stopped', 'Paused')], default='guidelines', max_length=20)),
                ('practised', models.PositiveSmallIntegerField(default=0)),
                ('qualification', models.FloatField(null=True)),
                ('joined_at', models.DateTimeField(auto_now_add=True)),
                ('started_at', models.DateTimeField(null=True)),
                ('ended_at', models.DateTimeField(null=True)),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='participations', to='projects.member')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='participants', to='crowd.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'member'), name='once_a_study'), models.UniqueConstraint(condition=models.Q(('ended_at', None)), fields=('member',), name='one_study_at_a_time')],
            },
        ),
    ]
