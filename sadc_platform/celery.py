"""The Celery app. A message only wakes a worker: `apps.jobs` holds the rules that make losing one harmless."""

from celery import Celery
from django.conf import settings

RUN_JOB_TASK = "workers.run_job"

app = Celery("sadc")
app.add_defaults(
    lambda: {
        "broker_url": "filesystem://localhost",
        "broker_transport_options": {
            "data_folder_in": str(settings.QUEUE_DIR),
            "data_folder_out": str(settings.QUEUE_DIR),
            "control_folder": str(settings.QUEUE_DIR / "control"),
            "polling_interval": 0.1,
        },
        "task_ignore_result": True,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
        # In kilobytes. TensorFlow never gives memory back, so a worker that has grown is replaced between jobs.
        "worker_max_memory_per_child": 1_800_000,
        "worker_prefetch_multiplier": 1,
    }
)
