"""Run a trained model over matches."""

from functools import lru_cache

from apps.detection.inference import record_inference, unheard_matches
from apps.detection.models import Inference
from apps.jobs.attempts import Attempt
from apps.matches.files import hear, local_path
from apps.matches.models import Match
from sadc_platform.engine.detectors.model_file import read_model
from sadc_platform.engine.detectors.trained import Detector
from sadc_platform.engine.progress import each_with_progress


@lru_cache(maxsize=4)
def load_detector(stored_name: str | None) -> Detector:
    return Detector(read_model(local_path(stored_name)))


def run_model(attempt: Attempt) -> None:
    inference = Inference.objects.select_related("model").get(job=attempt.job)
    model, unheard = inference.model, unheard_matches(inference.model, attempt.job.team)
    ids = list((unheard.filter(id=inference.match_id) if inference.match_id else unheard).values_list("id", flat=True))
    attempt.stage("Loading the model", 0, 0)
    detector = load_detector(model.file.name)
    for match_id, progress in each_with_progress(ids, attempt.stage("Listening", 0, 1)):
        # Each match is kept as it is done, so that a long job loses nothing when it is stopped.
        for match in Match.objects.filter(id=match_id).prefetch_related("parts"):
            detection = detector.detect(hear(match.layout()), progress)
            with attempt.saving():
                record_inference(model, match, detection)
    with attempt.publishing():
        pass
