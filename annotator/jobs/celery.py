from celery import Celery
from django.conf import settings

# Celery has one task, which tells a worker to run the jobs that are queued in our own table.
RUN_QUEUED_TASK = "drain"

app = Celery("toponymist", broker=settings.BROKER_URL)
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_transport_options={
        # A web request must not wait for a broker that is down.
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
        # Installations that share a Redis must not take each other's messages.
        "global_keyprefix": f"toponymist:{settings.DATABASES['default']['NAME']}:",
    },
)
if settings.BROKER_URL.startswith("filesystem:"):
    folder = settings.HOME / "broker"
    folder.mkdir(exist_ok=True)
    app.conf.broker_url = "filesystem://localhost"  # It warns if it is given no host.
    app.conf.broker_transport = "annotator.jobs.file_broker:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": str(folder),
        "data_folder_out": str(folder),
        "polling_interval": 0.1,
    }
