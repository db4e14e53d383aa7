import numpy as np
import pytest

from sadc_platform.engine.detectors import excitement
from sadc_platform.engine.features.frames import Features
from sadc_platform.engine.generated.script import ATTEMPT, GOAL, WHISTLE, Happening, Script, write_script
from sadc_platform.engine.generated.sound import sound_blocks
from tests.support.recordings import RATE, detect_in, features_in, listed_times, write_wav

SCRIPT = write_script(3, 720)
EVENTS = sorted(SCRIPT.times(GOAL, ATTEMPT))


def sound_of(script):
    return np.concatenate(list(sound_blocks(script, RATE)), axis=1)


@pytest.fixture(scope="module")
def sound():
    return sound_of(SCRIPT)


@pytest.fixture
def hear(tmp_path):
    return lambda samples: detect_in(write_wav(tmp_path / "match.wav", samples))


def test_it_finds_reactions_ranks_goals_first_and_passes_over_chants(hear, sound):
    detection = hear(sound)
    goals = SCRIPT.times(GOAL)
    assert listed_times(detection) == pytest.approx(EVENTS, abs=1)
    assert sorted(moment.time for moment in detection.moments[: len(goals)]) == pytest.approx(goals, abs=1)
    assert list(detection.whistles) == pytest.approx(SCRIPT.times(WHISTLE), abs=0.2)
    assert len(detection.scores) == 720
    best = detection.moments[0]
    assert best.start == pytest.approx(best.time - 10)
    assert 8 < best.end - best.time < 16


def gain_step(decibels):
    return lambda sound: sound * np.where(np.arange(sound.shape[1]) < 362 * RATE, 0.3, 0.3 * 10 ** (decibels / 20))


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda sound: np.stack([sound[0], -sound[0]]), id="one channel inverted"),
        pytest.param(lambda sound: sound * [[0], [1]], id="one channel silent"),
        pytest.param(lambda sound: sound - 0.05, id="DC offset"),
        pytest.param(lambda sound: sound / 10, id="20 dB quieter"),
        pytest.param(gain_step(10), id="louder second half"),
        pytest.param(gain_step(-15), id="quieter second half"),
        pytest.param(gain_step(4), id="slightly louder second half"),
    ],
)
def test_a_poor_recording_gives_the_same_moments(hear, sound, spoil):
    assert listed_times(hear(spoil(sound))) == pytest.approx(EVENTS, abs=1)


@pytest.mark.parametrize("hiss", [0, 2e-5])
def test_leading_silence_is_not_background(hear, sound, hiss):
    silence = np.random.default_rng(0).normal(0, hiss, (2, 400 * RATE))
    times = listed_times(hear(np.concatenate([silence, sound[:, : 150 * RATE]], axis=1)))
    assert times == pytest.approx([400 + time for time in EVENTS if time < 150], abs=1)


@pytest.mark.parametrize("seconds", [0.3, 6, 400])
@pytest.mark.parametrize("kind", ["silence", "white", "rumble", "hum"])
def test_steady_sound_gives_no_moments(hear, kind, seconds):
    white = np.random.default_rng(0).normal(0, 0.05, int(seconds * RATE))
    hum = 0.3 * np.sin(np.arange(len(white)) * 2 * np.pi * 1000 / RATE)
    sounds = {"silence": 0 * white, "white": white, "rumble": np.convolve(white, np.ones(40) / 9, "same"), "hum": hum}
    detection = hear(sounds[kind])
    assert (detection.moments, detection.whistles) == ((), ())
    assert len(detection.scores) == np.ceil(seconds)
    assert ((detection.scores >= 0) & (detection.scores < 0.36)).all()


@pytest.mark.parametrize("onset", [1.8, 3, 4.8])
def test_a_six_second_clip(hear, onset):
    [moment] = hear(sound_of(Script(0, 6, (Happening(GOAL, onset, 14, 15),)))).moments
    assert (moment.time, moment.start, moment.end) == pytest.approx((onset, 0, 6), abs=0.7)


def test_louder_roars_keep_their_order_at_the_top(hear):
    roars = tuple(Happening(GOAL, 50 + 60 * n, 10, 24 + 3 * n) for n in range(4))
    moments = hear(sound_of(Script(0, 300, roars)) / 3).moments
    assert [round(moment.time, -1) for moment in moments] == [230, 170, 110, 50]
    assert 1 > moments[0].score > moments[1].score + 0.003


def test_a_raised_voice_counts_even_when_it_is_no_louder(hear):
    random, seconds = np.random.default_rng(0), np.arange(120 * RATE) / RATE
    wander = np.interp(seconds, np.arange(0, 120, 0.25), random.uniform(0.88, 1.12, 480))
    phase = 2 * np.pi * np.cumsum(wander * np.where((seconds > 70) & (seconds < 76), 260, 130)) / RATE
    voice = sum(np.sin(number * phase) / number for number in range(1, 12))
    detection = hear(0.05 * voice + random.normal(0, 0.02, len(seconds)))
    assert [moment.time for moment in detection.moments] == pytest.approx([70], abs=1.5)


def test_three_hours_give_what_each_stretch_gives_alone(sound, tmp_path):
    frames = features_in(write_wav(tmp_path / "match.wav", sound)).frames
    detection = excitement.detect(Features(np.tile(frames, 15), 15 * 720))
    assert listed_times(detection) == pytest.approx([720 * n + time for n in range(15) for time in EVENTS], abs=1)


def noise(*stretches):
    """Join stretches of noise, each given as (seconds, decibels)."""
    random = np.random.default_rng(0)
    return np.concatenate([random.normal(0, 0.1 * 10 ** (db / 20), seconds * RATE) for seconds, db in stretches])


@pytest.mark.parametrize(
    ("stretches", "times"),
    [
        pytest.param([(8, -40), (20, 0)], [], id="hiss, then a steady crowd"),
        pytest.param([(20, 0), (8, -40)], [], id="a steady crowd, then hiss"),
        pytest.param([(10, -40), (5, -12), (6, 0), (3, -12)], [15], id="hiss, then a goal"),
        pytest.param([(6, -25), (12, 0)], [6], id="a quiet ground, then a cheer to the end"),
        pytest.param([(6, -35), (8, 0), (6, -33)], [6], id="a very quiet ground around a cheer"),
    ],
)
def test_hiss_at_either_end_of_a_clip_is_not_its_background(hear, stretches, times):
    assert listed_times(hear(noise(*stretches))) == pytest.approx(times, abs=1)
