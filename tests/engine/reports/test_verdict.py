from xml.etree import ElementTree

import pytest

from sadc_platform.engine.reports import figures
from sadc_platform.engine.reports.sheet import Sheet
from sadc_platform.engine.reports.verdict import verdict

RIGHT, HALF_RIGHT, WRONG = [1, 1, 0, 0, 0, 1], [1, 0, 1, 0, 0, 1], [0, 0, 1, 1, 0, 1]


def sheet(models, excitement=HALF_RIGHT, tuned=WRONG):
    return Sheet(
        ["EE...?"] * len(models),
        [{"model": each, "loudness": WRONG, "excitement": excitement, "excitement-tuned": tuned} for each in models],
    )


@pytest.mark.parametrize(
    ("scored", "expected"),
    [
        (sheet([RIGHT] * 5), "On 5 test matches, it beats “never an event”, plain loudness and excitement."),
        (
            sheet([RIGHT], tuned=RIGHT),
            "On one test match, which is too few to be sure, it beats “never an event” and plain loudness, but does "
            "not beat excitement.",
        ),
        (
            sheet([RIGHT, *[HALF_RIGHT] * 4]),
            "On 5 test matches, it beats plain loudness, and leads “never an event” and excitement by no more than "
            "chance could explain.",
        ),
        (sheet([WRONG] * 5), "On 5 test matches, it does not beat “never an event”, plain loudness or excitement."),
    ],
)
def test_one_sentence_says_what_the_model_beats(scored, expected):
    assert verdict(scored.result("model", "Model"), scored.baselines()) == expected


@pytest.mark.parametrize("name", [r"_$\frac{$ <script>&", "决赛 模型"])
def test_a_name_stays_text_in_every_figure(name):
    result = sheet([RIGHT, HALF_RIGHT]).result("model", name)
    for svg in (
        figures.confusion_matrix(result),
        figures.precision_recall([result]),
        figures.figure_bars([result]),
        figures.by_epoch([(name, {25: result})], "f1"),
    ):
        assert name in ElementTree.fromstring(svg).itertext()
