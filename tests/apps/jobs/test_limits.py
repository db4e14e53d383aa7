"""Time and memory limits on decoding, in the web process and in jobs."""

import os
import time

import pytest

from apps.jobs import services
from apps.jobs.attempts import attempt_job
from apps.jobs.models import JobKind, Queue, Status
from sadc_platform.confinement import Confinement, OverLimitError
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.errors import MediaFailedError
from sadc_platform.engine.media.probe import probe
from tests.support.waiting import wait_for


def test_a_confined_call_gives_its_answer_or_its_refusal_from_one_other_process(short_clip, tmp_path):
    confinement = Confinement(most_bytes=10**9)
    helper = confinement.call(os.getpid)
    assert confinement.call(probe, short_clip, track=0) == probe(short_clip)
    (tmp_path / "a.mp4").write_bytes(b"%PDF-1.7")
    with pytest.raises(BadInputError, match="PDF"):
        confinement.call(probe, tmp_path / "a.mp4")
    assert os.getpid() != helper == confinement.call(os.getpid)


@pytest.mark.parametrize(
    ("seconds", "call", "error", "cause"),
    [
        (1, (time.sleep, 600), MediaFailedError, "within 1 s"),
        (600, (exec, "import time; held = b'x' * 10**9; time.sleep(600)"), OverLimitError, "300 MB of memory"),
        (600, (os._exit, 1), MediaFailedError, "stopped unexpectedly"),
    ],
)
def test_a_confined_call_that_hangs_floods_or_crashes_is_ended_and_the_next_works(seconds, call, error, cause):
    confinement = Confinement(most_bytes=3 * 10**8, most_seconds=seconds)
    with pytest.raises(error, match=cause):
        confinement.call(*call)
    confinement.most_seconds = 600
    assert confinement.call(abs, -2) == 2


def test_a_job_that_takes_too_much_memory_fails_and_its_worker_is_told_to_abort(team, settings):
    settings.MAX_DECODING_BYTES, aborted = 10**8, []
    job = services.enqueue(JobKind("test", Queue.ANALYSIS, time_limit_seconds=600), team, "subject")

    def flood(attempt):
        held = b"x" * 4 * 10**8
        wait_for(lambda: aborted and held)

    attempt_job(job.id, flood, abort=lambda: aborted.append(True))
    job.refresh_from_db()
    assert (job.status, "100 MB of memory" in job.error) == (Status.FAILED, True)
