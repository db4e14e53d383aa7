"""`./run benchmark [NAME...]`. Run it on a machine that is doing nothing else."""

import sys

from benchmarks.accuracy import accuracy, model_accuracy
from benchmarks.annotating import consensus, fans, imports
from benchmarks.api import api
from benchmarks.cluster_load import crowd
from benchmarks.commands import detect, formats, reel
from benchmarks.label_files import label_files
from benchmarks.pages import pages
from benchmarks.rendering import rendering
from benchmarks.scale import scale
from benchmarks.sizing import sizing
from benchmarks.training import inference, training

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        accuracy,
        detect,
        formats,
        reel,
        rendering,
        pages,
        fans,
        consensus,
        imports,
        model_accuracy,
        training,
        inference,
        api,
        label_files,
        crowd,
        sizing,
        scale,
    )
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"No benchmark is named {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
