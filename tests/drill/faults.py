"""What goes wrong. Each fault waits until jobs are running, strikes only processes of the drill's own, and mends."""

import errno
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import redis

from tests.support.waiting import wait_for

_SEND_ALL_AGAIN = """
from sadc_platform.cli.database import load_django
load_django()
from apps.jobs.models import Job
from sadc_platform.celery import RUN_JOB_TASK, app
for job in [*Job.objects.all()] * 2:
    app.send_task(RUN_JOB_TASK, [str(job.id)], queue=job.queue)
"""


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _power_off(command):
    everything = command.descendants()
    command.process.kill()
    _kill(everything)
    command.process.wait()


class Faults:
    def __init__(self, site, services, small_disk):
        self.site, self.services, self.small_disk = site, services, small_disk
        self.commands = site.commands if services else [site]

    def in_order(self):
        always = [self.kill_workers, self.kill_web, self.duplicate_messages, self.lose_messages, self.cut_the_power]
        restarts = [self.restart_redis, self.restart_postgresql, self.crash_postgresql, self.stop_the_store]
        return [*always, *(restarts if self.services else []), self.fill_the_disk]

    def running_jobs(self):
        return len(self.site.query("SELECT id FROM jobs_job WHERE status = 'running'"))

    def wait_for_work(self):
        return wait_for(self.running_jobs, 240)

    def _processes(self, *roles):
        listed = {pid for role, pid in self.site.query("SELECT role, pid FROM jobs_process") if role in roles}
        return [each for command in self.commands for each in command.descendants() if each.pid in listed]

    def kill_workers(self):
        for worker in self._processes("analysis"):
            _kill(worker.children(recursive=True))
        _kill(self._processes("reels", "conversion", "sweeper"))

    def kill_web(self):
        for web in self._processes("web"):
            _kill([web, *web.children()])

    def duplicate_messages(self):
        subprocess.run([sys.executable, "-c", _SEND_ALL_AGAIN], env=self.commands[0].environment, check=True)

    def lose_messages(self):
        if self.services:
            redis.Redis("127.0.0.1", self.services.redis.port).flushall()
        else:
            for message in self.site.data.glob("queue/*.msg"):
                message.unlink(missing_ok=True)

    def cut_the_power(self):
        """SIGKILL to every process of SADC's at once."""
        for command in self.commands:
            _power_off(command)
        for command in self.commands:
            command.launch()
        for command in self.commands:
            command.wait_until_up()

    def _take_away(self, service, stop_signal, seconds):
        service.stop(stop_signal)
        time.sleep(seconds)
        service.start()

    def restart_redis(self):
        self._take_away(self.services.redis, signal.SIGKILL, 8)

    def restart_postgresql(self):
        """For longer than the sweeper lets a job be silent."""
        self._take_away(self.services.postgresql, signal.SIGINT, 15)

    def crash_postgresql(self):
        self._take_away(self.services.postgresql, signal.SIGQUIT, 1)

    def stop_the_store(self):
        self._take_away(self.services.s3, signal.SIGTERM, 3)

    def fill_the_disk(self):
        ballast = self.small_disk / "ballast"
        with ballast.open("wb", buffering=0) as file:
            for _ in range(100):
                try:
                    while file.write(bytes(2**20)):
                        pass
                except OSError as error:
                    assert error.errno == errno.ENOSPC  # noqa: PT017
                time.sleep(0.1)
        ballast.unlink()
