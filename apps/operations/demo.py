"""Generated matches, for trying the platform without a recording."""

from django.db import transaction

from apps.accounts.models import Team
from apps.jobs.models import STOPPED, Job, JobKind, JobQuerySet, Queue, Status
from apps.jobs.services import enqueue
from apps.matches.models import Match, Part
from apps.matches.services import create_match
from sadc_platform.engine.generated.script import ATTEMPT, CHANT, GOAL, Script, write_script
from sadc_platform.engine.media.probe import Recording
from sadc_platform.engine.timeline import format_time
from sadc_platform.locks import take_turn

GENERATE = JobKind("generate", Queue.CONVERSION, time_limit_seconds=1800)

# Seed -> home side, away side, seconds. The sides are the colours of the dots on the pitch.
_MATCHES = {1: ("Yellows", "Blues", 120), 2: ("Sky Blues", "Blacks", 180), 3: ("Whites", "Reds", 150)}


def file_name(seed: int) -> str:
    return f"generated-{seed}.mp4"


def demo_script(seed: int) -> Script:
    return write_script(seed, _MATCHES[seed][2])


def pending_demo_jobs(team: Team) -> JobQuerySet:
    return team.jobs.filter(kind=GENERATE.name).exclude(status__in=[Status.DONE, Status.CANCELLED]).order_by("subject")


@transaction.atomic
def request_demo(team: Team) -> list[Job]:
    """Queue whichever generated matches the team lacks, and return the jobs that are making them."""
    take_turn(team.id)
    team.jobs.filter(kind=GENERATE.name, status__in=STOPPED).delete()
    for seed in _MATCHES:
        exists = team.matches.filter(is_generated=True, parts__file_name=file_name(seed)).exists()
        if not exists and not pending_demo_jobs(team).filter(subject=str(seed)).exists():
            enqueue(GENERATE, team, seed)
    return list(pending_demo_jobs(team))


def record_generated_match(team: Team, script: Script, part: Part, recording: Recording) -> None:
    home, away, _ = _MATCHES[script.seed]
    match = create_match(team, part, recording, {"home": home, "away": away})
    known = [
        f"{name} at {', '.join(map(format_time, script.times(kind)))}"
        for kind, name in ((GOAL, "goals"), (ATTEMPT, "attempts"), (CHANT, "a chant, which is no event,"))
        if script.times(kind)
    ]
    description = f"This match is generated, and says nothing about accuracy on real ones. It has {'; '.join(known)}."
    Match.objects.filter(id=match.id).update(is_generated=True, description=description)
