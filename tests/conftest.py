import os
from pathlib import Path

import pytest
from hypothesis import settings

from sadc_platform.engine.generated.match import write_match
from sadc_platform.engine.generated.script import write_script
from tests.support.recordings import ffmpeg

# A server's background workers lower their own priority, and another test process could then starve them.
os.nice(19)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def samples():
    if not os.environ.get("SADC_SAMPLES"):
        pytest.skip("Set SADC_SAMPLES to the folder of real recordings.")
    return Path(os.environ["SADC_SAMPLES"])


@pytest.fixture(scope="session")
def script():
    """Two goals, two attempts, a chant and two whistles."""
    return write_script(1, 180)


@pytest.fixture(scope="session")
def match_video(script, tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "match.mp4"
    write_match(script, path, size=(256, 144))
    return path


@pytest.fixture(scope="session")
def short_clip(tmp_path_factory):
    """Twenty seconds of sound with one goal."""
    path = tmp_path_factory.mktemp("generated") / "clip.m4a"
    write_match(write_script(2, 20), path, size=None, sample_rate=16_000)
    return path


@pytest.fixture(scope="session")
def long_sound(match_video):
    """An hour, which is long enough to be split and to be interrupted."""
    return ffmpeg(match_video.with_name("hour.m4a"), "-stream_loop 19 -i", match_video, "-vn -c copy")


@pytest.fixture(scope="session")
def season(tmp_path_factory):
    """Five different matches of three minutes, sound only, by path. Each has two goals and two attempts."""
    folder = tmp_path_factory.mktemp("season")
    scripts = {folder / f"round-{number}.m4a": write_script(10 + number, 180) for number in range(1, 6)}
    for path, each in scripts.items():
        write_match(each, path, size=None, sample_rate=16_000)
    return scripts
