from apps.jobs.models import Job, Status
from sadc_platform.cli.progress import progress_bar
from sadc_platform.engine.errors import BadInputError
from workers.runner import run_in_foreground


def finish_job(job: Job, label: str) -> None:
    with progress_bar(label) as progress:
        run_in_foreground(job, progress)
    if job.status != Status.DONE:
        raise BadInputError(job.error or "The job was cancelled. Retry it on its page.")
