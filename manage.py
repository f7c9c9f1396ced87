#!/usr/bin/env python
from slopeasset.cli import main

if __name__ == "__main__":
    main()
