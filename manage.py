#!/usr/bin/env python
from slopeasset.project.cli import main

if __name__ == "__main__":
    main()
