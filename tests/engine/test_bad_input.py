"""A short, seeded run of what `tests/fuzzing/run` does at length."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzzing.targets import TARGETS, TOKENS

VALUE = re.compile(rb'(?<=[:\[] )(?:"[^"]*"|[\d.]+)|[\w.]+')


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "input"


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_gives_a_result_that_can_be_stored_or_a_cause(name, path):
    target = TARGETS[name]

    @given(st.sampled_from(target.seeds(path)), st.randoms(use_true_random=True))
    def check(seed, random):
        content = seed
        for _ in range(random.randint(1, 2)):
            at = random.randrange(len(content) + 1)
            values = [found.span() for found in VALUE.finditer(content)]
            start, end = random.choice(values) if values and random.random() < 0.7 else (at, at + random.randrange(9))
            junk = random.choice(TOKENS) if random.random() < 0.8 else random.randbytes(random.randrange(5))
            content = content[:start] + junk + content[end:]
        target.run(content, path)

    check()
