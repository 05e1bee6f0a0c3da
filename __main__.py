"""Runs the command line as `python -m blockrig`."""

import sys

from .cli import main

sys.exit(main())
