from datetime import timedelta

from django.db import close_old_connections

from apps.accounts import retries
from apps.annotations.consensus import refresh_stale
from apps.annotations.importing.services import remove_abandoned_drafts
from apps.jobs.courier import send_due_deliveries
from apps.jobs.machine import forget_missing_processes
from apps.jobs.sweeper import skip_back_off_if_messages_were_lost, sweep_jobs
from apps.jobs.webhooks import forget_old_deliveries
from apps.matches.models import Match
from apps.matches.playback import remove_old_sound_copies
from apps.matches.uploads import discard_abandoned


def sweep() -> None:
    close_old_connections()
    skip_back_off_if_messages_were_lost()
    sweep_jobs()
    send_due_deliveries()
    forget_old_deliveries()
    retries.forget_old()
    discard_abandoned()
    remove_abandoned_drafts()
    remove_old_sound_copies()
    forget_missing_processes()
    # Pages that show events take the vote themselves. This keeps the leaderboard and searches close behind.
    refresh_stale(Match.objects.all(), within_seconds=1, older_than=timedelta(seconds=10))
