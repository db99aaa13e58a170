from django.db import migrations, models

CODES = {
    "completed": "completion_code",
    "ran_out": "completion_code",
    "screened_out": "screened_out_code",
    "no_work": "no_work_code",
    "stopped": "stopped_code",
}


def record_codes(apps, schema_editor):
    for participant in apps.get_model("crowd", "Participant").objects.filter(step__in=CODES):
        participant.codes = [getattr(participant.study, CODES[participant.step])]
        participant.save(update_fields=["codes"])


def describe_open_studies(apps, schema_editor):
    """`recruiting` held only the stages of the open studies."""
    for project in apps.get_model("projects", "Project").objects.all():
        project.recruiting = []
        for study in project.studies.filter(paused=False).order_by("pk"):
            unfinished = list(study.participants.filter(ended_at=None).values_list("member", flat=True))
            workers = None if study.participants.count() < study.places else unfinished
            if workers != []:
                serves = {"stage": study.stage, "languages": study.languages, "countries": study.countries}
                project.recruiting.append({"name": study.name, "workers": workers, **serves})
        project.save(update_fields=["recruiting"])


class Migration(migrations.Migration):

    dependencies = [
        ('crowd', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='participant',
            name='codes',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='participant',
            name='skips_forgiven',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.RunPython(record_codes, migrations.RunPython.noop),
        migrations.RunPython(describe_open_studies, migrations.RunPython.noop),
    ]
