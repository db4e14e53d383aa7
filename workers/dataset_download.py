from dataclasses import replace

from apps.jobs.attempts import Attempt
from apps.matches.files import recording_in
from apps.matches.models import Part
from apps.training.downloads import record_download
from apps.training.examples import examples_of, usable_members
from apps.training.models import DatasetMatch, Download
from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.paper_dataset import PackedMatch, write_paper_dataset


def pack_dataset(attempt: Attempt) -> None:
    download = Download.objects.select_related("dataset").get(job=attempt.job)
    if not (members := usable_members(download.dataset)):
        raise BadInputError("None of this dataset's matches is left.")
    out = attempt.scratch / "dataset.zip"
    write_paper_dataset(
        [PackedMatch(each.title, each.side, _parts(each), example) for each, example in examples_of(members).items()],
        out,
        window_seconds=download.window_seconds,
        recipe=download.recipe,
        progress=attempt.stage("Making mp3 files and pictures", 0, 1),
    )
    size, name = out.stat().st_size, attempt.store(out, download.folder)
    with attempt.publishing():
        record_download(download, name, size)


def _parts(member: DatasetMatch) -> list[Recording]:
    return [
        replace(recording_in(Part.objects.get(id=part_id).original.name, track), duration=duration)
        for part_id, track, duration in member.layout
    ]
