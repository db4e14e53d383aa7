"""Run a trained model over matches."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from uuid import UUID

from apps.detection.inference import record_inference, unheard_matches
from apps.detection.models import Inference
from apps.jobs.attempts import Attempt
from apps.matches.files import local_path
from apps.matches.models import Match
from apps.matches.pools import listener, number_pools
from sadc_platform.engine.detectors.hearing import SHORT_RECORDING_SECONDS, Hearing
from sadc_platform.engine.detectors.model_file import read_model
from sadc_platform.engine.detectors.trained import Detector
from sadc_platform.engine.progress import each_with_progress


@lru_cache(maxsize=4)
def load_detector(stored_name: str | None) -> Detector:
    return Detector(read_model(local_path(stored_name)))


def run_model(attempt: Attempt) -> None:
    inference = Inference.objects.select_related("model").get(job=attempt.job)
    model, unheard = inference.model, unheard_matches(inference.model, attempt.job.team)
    matches = list((unheard.filter(id=inference.match_id) if inference.match_id else unheard).prefetch_related("parts"))
    hear = _listener(matches)
    attempt.stage("Loading the model", 0, 0)
    detector = load_detector(model.file.name)
    for match, progress in each_with_progress(matches, attempt.stage("Listening", 0, 1)):
        # Each match is kept as it is done, so that a long job loses nothing when it is stopped.
        if unheard.filter(id=match.id).exists():
            detection = detector.detect(hear(match.id), progress)
            with attempt.saving():
                record_inference(model, match, detection)
    with attempt.publishing():
        pass


def _listener(matches: Sequence[Match]) -> Callable[[UUID], Hearing]:
    """Hear short recordings as training does, or a model would be given sound unlike any that it learnt from."""
    teams = {match.team_id for match in matches if match.duration < SHORT_RECORDING_SECONDS}
    rows = Match.objects.filter(team__in=teams, duration__gt=0, duration__lt=SHORT_RECORDING_SECONDS)
    short = list(rows.order_by("created_at").prefetch_related("parts"))
    return listener({match.id: match.layout() for match in (*short, *matches)}, number_pools(short))
