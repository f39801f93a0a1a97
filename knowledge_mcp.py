#!/usr/bin/env python3
"""Run Fingerpost from a checkout; `--help` lists the commands."""

import sys

from ontology.service.cli import main

__all__ = ["main"]

if __name__ == "__main__":
    sys.exit(main())
