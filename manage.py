#!/usr/bin/env python
"""Runs the `sadc` commands, and Django's own for `migrate` and any other name."""

import os
import sys

from sadc_platform.cli.main import main, sadc

if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in sadc.commands and sys.argv[1] != "migrate":
        main()
    else:
        from django.core.management import execute_from_command_line

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sadc_platform.settings")
        execute_from_command_line()
