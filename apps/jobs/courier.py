"""Send the deliveries that are due, from threads, so that a slow receiver holds up neither jobs nor the sweeper."""

import logging
import threading
import uuid

from django.db import connection

from apps.jobs.webhooks import claim_due, deliver

MOST_AT_ONCE = 16

logger = logging.getLogger(__name__)
_sending: list[threading.Thread] = []


def send_due_deliveries() -> None:
    _sending[:] = [thread for thread in _sending if thread.is_alive()]
    for delivery_id in claim_due(MOST_AT_ONCE - len(_sending)):
        _sending.append(thread := threading.Thread(target=_send, args=[delivery_id], daemon=True))
        thread.start()


def _send(delivery_id: uuid.UUID) -> None:
    try:
        deliver(delivery_id)
    except Exception:
        logger.exception("Delivery %s failed, and will be tried again.", delivery_id)
    finally:
        connection.close()
