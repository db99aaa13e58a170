from rest_framework import serializers

from annotator.jobs.models import Job, Worker


class JobSerializer(serializers.ModelSerializer):
    no_worker = serializers.SerializerMethodField(help_text="The job is waiting, and no worker is there to take it.")

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "done", "total", "message", "result", "no_worker"]

    def get_no_worker(self, job: Job) -> bool:
        return job.state == Job.State.QUEUED and bool(job.queue) and not Worker.listening(job.queue)
