"""Made-up files to try the product on."""

from pathlib import Path

SAMPLE_LEDGER = Path(__file__).with_name("ledger.csv")
