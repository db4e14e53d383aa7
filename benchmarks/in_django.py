"""`python -m benchmarks.in_django MODULE [ARGS]` runs a module that needs the database as soon as it is imported."""

import runpy
import sys

from sadc_platform.cli.database import open_database

open_database()
del sys.argv[0]
runpy.run_module(sys.argv[0], run_name="__main__")
