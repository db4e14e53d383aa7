"""Grow a data folder's one match into 1,000, with 1,000,000 marks, 100,000 events and 10,000 jobs."""

import random
import uuid

from django.db import transaction

from apps.accounts.models import Membership, Role, User
from apps.annotations.models import Event, Mark, Source
from apps.matches.event_types import event_types
from apps.matches.models import Match
from benchmarks.bulk_rows import another, gather_statistics, saved

MATCHES, MARKS_EACH, EVENTS_EACH, JOBS_EACH, FANS = 1000, 1000, 100, 10, 200


def main():
    first, chance = Match.objects.get(), random.Random(0)
    types, first_part, first_job = event_types(first.team), first.parts.get(), first.job
    fans = [User.objects.create_user(f"fan-{number}@example.org") for number in range(FANS)]
    Membership.objects.bulk_create(Membership(team=first.team, user=fan, role=Role.FAN) for fan in fans)

    def occurrence(part):
        at = chance.uniform(5, part.duration - 5)
        return {"part": part, "event_type": chance.choice(types), "time": at, "start": at - 5, "end": at + 5}

    with transaction.atomic():
        for number in range(MATCHES):
            match, part = first, first_part
            if number:
                jobs = [saved(another(first_job, subject=uuid.uuid4().hex)) for _ in range(JOBS_EACH)]
                title = f"Round {number}"
                match = saved(another(first, job=jobs[0], title=title, search_text=title.lower(), season=number // 50))
                part = saved(another(first_part, match=match, playback_job=None))
            Mark.objects.bulk_create(
                Mark(**occurrence(part), user=chance.choice(fans), source=Source.WATCHING, is_trusted=False)
                for _ in range(MARKS_EACH)
            )
            Event.objects.bulk_create(
                Event(**occurrence(part), match=match, status=Event.Status.AGREED) for _ in range(EVENTS_EACH)
            )


main()
gather_statistics()
