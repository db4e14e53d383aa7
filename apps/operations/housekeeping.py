from django.db import close_old_connections

from apps.jobs.sweeper import sweep_jobs
from apps.matches.uploads import discard_abandoned


def sweep() -> None:
    close_old_connections()
    sweep_jobs()
    discard_abandoned()
