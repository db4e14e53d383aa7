from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from apps.jobs.services import record_as_done
from apps.training.models import ReportMatch
from apps.training.reports import REPORT


def test_scores_that_were_stored_as_json_read_the_same(team):
    scores, executor = {"model": [0.123457, 1.0, 0.0], "10": [0.5, 0.499999, 0.000001]}, MigrationExecutor(connection)
    latest, first = executor.loader.graph.leaf_nodes("training"), [("training", "0001_initial")]
    executor.migrate(first)
    try:
        old = executor.loader.project_state(first).apps.get_app_config("training").get_model
        dataset = old("Dataset").objects.create(team_id=team.id, number=1, summary={})
        member = old("DatasetMatch").objects.create(dataset=dataset, layout=[], group=0, labels={})
        job = record_as_done(REPORT, team, "any")
        report = old("Report").objects.create(dataset=dataset, window_seconds=60, job_id=job.id)
        old("ReportMatch").objects.create(report=report, member=member, observed="E..", scores=scores, timed={})
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert {name: each.tolist() for name, each in ReportMatch.objects.get().scores.items()} == scores
