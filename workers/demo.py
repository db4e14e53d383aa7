from apps.jobs.attempts import Attempt
from apps.matches.content_hash import content_hash
from apps.matches.models import Part, part_folder
from apps.operations.demo import demo_script, file_name, record_generated_match
from sadc_platform.engine.generated.match import write_match
from sadc_platform.engine.media.probe import probe


def generate_match(attempt: Attempt) -> None:
    script = demo_script(int(attempt.job.subject))
    path = attempt.scratch / "original.mp4"
    write_match(script, path, progress=attempt.stage("Generating picture and sound", 0, 1))
    recording = probe(path)
    part = Part(file_name=file_name(script.seed), size=path.stat().st_size, content_hash=content_hash(path))
    part.original = attempt.store(path, part_folder(part.id))
    with attempt.publishing():
        record_generated_match(attempt.job.team, script, part, recording)
