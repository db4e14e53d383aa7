from apps.jobs.models import Job, Status
from apps.jobs.services import _waiting


def retry_all_failed() -> int:
    """Queue every failed job again, and return how many. The sweeper sends their messages, a batch at a time."""
    return Job.objects.filter(status=Status.FAILED).update(deaths=0, error="", finished_at=None, **_waiting())
