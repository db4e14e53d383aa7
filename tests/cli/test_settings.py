import pytest

from tests.support.waiting import free_port


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("DATABASE_URL", "mysql://user:hidden@host/sadc", "DATABASE_URL must look like"),
        ("DATABASE_URL", "postgres://user:hid/den@host/sadc", "%2F"),
        ("DATABASE_URL", f"postgres://user:hidden@127.0.0.1:{free_port()}/sadc", "The database (DATABASE_URL) failed"),
        ("REDIS_URL", "localhost:6379", "REDIS_URL must look like"),
        ("SADC_S3_URL", "bucket", "s3://bucket"),
    ],
    ids=["other database", "slash", "away", "redis", "bucket"],
)
def test_a_wrong_service_is_named_in_one_line_without_its_password(sadc, name, value, cause):
    result = sadc("worker", **{name: value})
    assert (result.returncode, len(result.stderr.splitlines()), "hidden" in result.stderr) == (1, 1, False)
    assert cause in result.stderr


def test_a_worker_names_an_unknown_queue(sadc):
    assert "There is no queue 'gpu'" in sadc("worker", "--queues", "Training, gpu").stderr
