#!/usr/bin/env python3
"""For developers: the product's commands and all of Django's, some of which go round its rules."""

import sys

from memory_admin.cli import run

if __name__ == "__main__":
    run(sys.argv[1:])
