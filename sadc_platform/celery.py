"""The Celery app. A message only wakes a worker: `apps.jobs` holds the rules that make losing one harmless."""

import ssl
from typing import Any

from celery import Celery
from django.conf import settings

RUN_JOB_TASK = "workers.run_job"


def _broker() -> dict[str, Any]:
    if settings.REDIS_URL:
        return {
            "broker_url": settings.REDIS_URL,
            # A page that queues a job must not wait for Redis to come back. A worker waits for as long as it takes.
            "broker_transport_options": {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 10},
            "broker_connection_max_retries": None,
            "broker_connection_retry_on_startup": True,
            "broker_channel_error_retry": True,
            # A message that a busy worker had fetched would wait there while another worker stood idle.
            "worker_disable_prefetch": True,
            **({"broker_use_ssl": {"ssl_cert_reqs": ssl.CERT_REQUIRED}} if "rediss:" in settings.REDIS_URL else {}),
        }
    folder = settings.QUEUE_DIR
    places = {"data_folder_in": str(folder), "data_folder_out": str(folder), "control_folder": str(folder / "control")}
    return {"broker_url": "filesystem://localhost", "broker_transport_options": places | {"polling_interval": 0.1}}


app = Celery("sadc")
app.add_defaults(
    lambda: {
        **_broker(),
        "task_ignore_result": True,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
        # In kilobytes. TensorFlow never gives memory back, so a worker that has grown is replaced between jobs.
        "worker_max_memory_per_child": 1_800_000,
        "worker_prefetch_multiplier": 1,
    }
)
