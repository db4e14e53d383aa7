"""The picture of a generated match: a pitch from above, with a caption that says what it is."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sadc_platform.engine.arrays import FloatArray
from sadc_platform.engine.generated.script import ATTEMPT, GOAL, Script
from sadc_platform.engine.timeline import format_time

_KITS = (("#f8fafc", "#dc2626"), ("#facc15", "#1d4ed8"), ("#38bdf8", "#111827"))

# The camera sees this share of the pitch's length and follows the ball.
_VIEW = 0.8


def picture_frames(script: Script, size: tuple[int, int], frame_rate: int, count: int) -> Iterator[Image.Image]:
    random = np.random.default_rng([script.seed, 2])
    width, height = size
    pitch = _pitch(random, round(width / _VIEW), height)
    homes = random.uniform((0.12, 0.16), (0.88, 0.86), (22, 2))
    speeds, phases = random.uniform(0.2, 0.7, (22, 2)), random.uniform(0, 7, (22, 2))
    kits = _KITS[script.seed % len(_KITS)]
    for number in range(count):
        seconds = number / frame_rate
        ball = _ball(script, seconds)
        left = round(float(ball[0]) * (pitch.width - width))
        image = pitch.crop((left, 0, left + width, height))
        draw = ImageDraw.Draw(image)
        players = 0.75 * homes + 0.25 * ball + 0.04 * np.sin(speeds * seconds + phases)
        for index, (x, y) in enumerate([*players, ball]):
            fill, radius = ("white", height / 110) if index == len(players) else (kits[index % 2], height / 60)
            draw.circle((x * pitch.width - left, y * height), radius, fill, "#0b2415")
        now = [each.kind for each in script.happenings if 0 <= seconds - each.time < max(each.length / 2, 2)]
        image.paste(_caption(size, format_time(seconds), " ".join(now).upper()))
        yield image


@lru_cache(maxsize=1)
def _caption(size: tuple[int, int], clock: str, happening: str) -> Image.Image:
    width, height = size
    strip = Image.new("RGB", (width, height // 14), "#0d1f1a")
    draw, font = ImageDraw.Draw(strip), ImageFont.load_default(height / 24)
    draw.text((height / 40, height / 28), f"{clock}    GENERATED MATCH", "white", font, "lm")
    draw.text((width - height / 40, height / 28), happening, "#fde047", font, "rm")
    return strip


def _ball(script: Script, seconds: float) -> FloatArray:
    place: FloatArray = 0.5 + np.array([0.27 * np.sin(seconds / 4), 0.25 * np.sin(seconds / 2.3)])
    for number, happening in enumerate(script.happenings):
        if happening.kind in (GOAL, ATTEMPT) and -6 < (since := seconds - happening.time) < 8:
            target = np.array([0.02 + 0.96 * (number % 2), 0.53 if happening.kind == GOAL else 0.38])
            place += (target - place) * np.interp(since, [-6, 0, 4, 8], [0, 1, 1, 0])
    return place


def _pitch(random: np.random.Generator, width: int, height: int) -> Image.Image:
    stripes = (np.arange(width) * 14 // width % 2 * 9)[None, :, None]
    grass = np.array([38, 112, 62]) + stripes + random.normal(0, 3, (height, width, 1))
    image = Image.fromarray(grass.clip(0, 255).astype(np.uint8))
    draw, line = ImageDraw.Draw(image), max(height // 200, 1)
    boxes = [(0.035, 0.11, 0.5, 0.95), (0.035, 0.29, 0.17, 0.77), (0.035, 0.42, 0.08, 0.64), (0.01, 0.47, 0.035, 0.59)]
    for left, top, right, bottom in boxes:
        for first, last in ((left, right), (1 - right, 1 - left)):
            draw.rectangle((first * width, top * height, last * width, bottom * height), outline="#d9eadf", width=line)
    draw.circle((width / 2, 0.53 * height), 0.12 * height, outline="#d9eadf", width=line)
    return image
