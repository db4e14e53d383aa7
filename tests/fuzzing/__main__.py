"""`python -m tests.fuzzing TARGET [LIBFUZZER ARGS]` fuzzes one parser, guided by coverage. `run` does them all."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sadc_platform"]):
    import sadc_platform.engine.formats.xlsx  # noqa: F401
    from tests.fuzzing.targets import TARGETS, TOKENS

name, *options = sys.argv[1:]
target, folder = TARGETS[name], Path(tempfile.mkdtemp())
(corpus := folder / "corpus").mkdir()
for number, seed in enumerate(target.seeds(folder / "input")):
    (corpus / str(number)).write_bytes(seed)
words = ("".join(f"\\x{byte:02x}" for byte in token[:64]) for token in TOKENS)
(folder / "tokens").write_text("".join(f'"{word}"\n' for word in words))

arguments = [name, *options, f"-dict={folder / 'tokens'}", str(corpus)]
atheris.Setup(arguments, lambda content: target.run(content, folder / "input"))
atheris.Fuzz()
