"""Which step does which kind of job."""

import time

from apps.annotations.importing.services import IMPORT, apply_import
from apps.detection.inference import INFER, INFER_ALL
from apps.highlights.rendering import RENDER
from apps.jobs.attempts import HEARTBEAT_SECONDS, Attempt, attempt_job
from apps.jobs.models import Job, Status
from apps.jobs.sweeper import sweep_jobs
from apps.matches.playback import CONVERT, REPACK
from apps.matches.services import ANALYSE
from apps.operations.demo import GENERATE
from apps.training.downloads import PACK
from apps.training.reports import REPORT
from apps.training.runs import TRAIN
from sadc_platform.engine.progress import Progress, ignore_progress
from workers.analysis import analyse_match
from workers.conversion import convert_for_browsers
from workers.dataset_download import pack_dataset
from workers.demo import generate_match
from workers.inference import run_model
from workers.reels import render
from workers.training import make_report, train_model

_STEPS = {
    ANALYSE.name: analyse_match,
    REPACK.name: convert_for_browsers,
    CONVERT.name: convert_for_browsers,
    RENDER.name: render,
    GENERATE.name: generate_match,
    IMPORT.name: apply_import,
    INFER.name: run_model,
    INFER_ALL.name: run_model,
    TRAIN.name: train_model,
    REPORT.name: make_report,
    PACK.name: pack_dataset,
}


def do_step(attempt: Attempt) -> None:
    _STEPS[attempt.job.kind](attempt)


def run_in_foreground(job: Job, progress: Progress = ignore_progress) -> None:
    """See a job to its end in this process, or watch it if a server's worker claimed it first."""
    while job.is_unfinished:
        attempt_job(job.id, do_step, watcher=progress)
        job.refresh_from_db()
        if job.status == Status.RUNNING:
            progress(job.progress)
            time.sleep(HEARTBEAT_SECONDS)
            sweep_jobs()
