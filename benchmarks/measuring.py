"""Time whole processes, and print tables."""

import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import psutil

IN_DJANGO = [sys.executable, "-m", "benchmarks.in_django"]


def warm(path):
    """Read a file, so that every contender finds it in the page cache."""
    with path.open("rb") as file:
        while file.read(2**24):
            pass


def seconds_for(command, **options):
    started = time.perf_counter()
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return time.perf_counter() - started


def median_seconds(commands, path, rounds):
    """Run the commands in turn, so that a noisy minute slows them all."""
    times = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            warm(path)
            times[name].append(seconds_for(command))
    return {name: statistics.median(each) for name, each in times.items()}


@contextmanager
def watching_memory(processes):
    """Collect the resident megabytes of some processes, summed, every 20 ms."""
    readings, is_over = [0.0], threading.Event()

    def watch():
        while not is_over.wait(0.02):
            with suppress(psutil.Error):
                readings.append(sum(process.memory_info().rss for process in processes()) / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield readings
    finally:
        is_over.set()
        watcher.join()


def seconds_and_megabytes(command, **options):
    with watching_memory(lambda: psutil.Process().children(recursive=True)) as readings:
        seconds = seconds_for(command, **options)
    return seconds, max(readings)


def print_table(*rows):
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
