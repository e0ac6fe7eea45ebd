#!/usr/bin/env python
"""The `longtake` command, from a checkout."""

from annotation.management.cli import main

if __name__ == "__main__":
    main()
