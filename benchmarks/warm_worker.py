"""Time whole inference jobs in one warm process, and the bare forward pass beside them. Prints JSON."""

import json
import statistics
import time
from collections import defaultdict

import numpy as np

from sadc_platform.cli.database import load_django


def main():
    from apps.detection.inference import request_inference
    from apps.detection.models import Prediction, TrainedModel
    from apps.matches.files import cache_folder
    from apps.matches.models import Match
    from sadc_platform.engine.detectors.neural.backbones import embedder
    from sadc_platform.engine.detectors.neural.weights import find_weights
    from sadc_platform.stores import store
    from workers.runner import run_in_foreground

    match, times = Match.objects.get(title="90-minutes"), defaultdict(list)
    pictures = np.random.default_rng(0).integers(0, 256, (90, 256, 256, 3), np.uint8)
    forward = embedder(find_weights("resnet50"))
    for _ in range(6):
        for kind in ("resnet50", "spotter"):
            model = TrainedModel.objects.filter(kind=kind).first()
            Prediction.objects.filter(detector=model.detector).delete()
            store().delete(f"{cache_folder(match.parts.all()[0].id)}/")
            started = time.perf_counter()
            run_in_foreground(job := request_inference(model, match.team, match))
            times[kind].append(time.perf_counter() - started)
            assert job.is_done, job.error
        for size in (8, 32):
            started = time.perf_counter()
            for first in range(0, len(pictures), size):
                forward(pictures[first : first + size])
            times[f"bare {size}"].append(time.perf_counter() - started)
    print(json.dumps({name: statistics.median(each[1:]) for name, each in times.items()}))


load_django()
main()
