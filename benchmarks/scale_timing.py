"""Time requests through all of Django in this process, with no network, and print the timings as JSON."""

import json
import re
import statistics
import sys
import time
from contextlib import nullcontext

from django.db import connection, transaction

from benchmarks.scale_requests import Requests
from sadc_platform.cli.roles import spare_the_garbage_collector

ROUNDS, ENOUGH_SECONDS = 3, 1


def time_once(asked):
    queries = []

    def count(execute, *query):
        queries.append(query[0])
        return execute(*query)

    is_undone = asked.body is not None or asked.prepare
    with transaction.atomic() if is_undone else nullcontext():
        if asked.prepare:
            asked.prepare()
        with connection.execute_wrapper(count):
            wall, cpu = time.perf_counter(), time.process_time()
            reply = asked.send()
            reply.getvalue()
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        if is_undone:
            transaction.set_rollback(True)
    return reply.status_code, wall, cpu, len(queries)


def timing(asked):
    status, first, *_ = time_once(asked)
    if status >= 400:
        assert status < (500 if asked.may_be_refused else 400), f"{asked.name} answered {status}"
        if status != 405:
            print(f"Left out: {asked.name} answered {status}", file=sys.stderr)
        return None
    rounds = [time_once(asked)]
    while len(rounds) < ROUNDS and rounds[0][1] < ENOUGH_SECONDS:
        rounds.append(time_once(asked))
    _, wall, cpu, queries = map(statistics.median, zip(*rounds, strict=True))
    return {"ms": round(1000 * wall), "cpu_ms": round(1000 * cpu), "first_ms": round(1000 * first), "queries": queries}


if __name__ == "__main__":
    requests, wanted = Requests(), re.compile(sys.argv[1] if len(sys.argv) > 1 else "")
    # As the web server does.
    spare_the_garbage_collector()
    timings = {each.name: timing(each) for each in (*requests.reads(), *requests.changes()) if wanted.search(each.name)}
    json.dump({name: each for name, each in timings.items() if each}, sys.stdout)
