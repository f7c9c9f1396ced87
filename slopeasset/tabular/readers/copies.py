from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from slopeasset.tabular import limits


@contextmanager
def temporary_copy(source: IO[bytes]) -> Iterator[Path]:
    """A stream as a file that readers can open. It is closed first, since Windows would not open it a second time."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "copy")
        with path.open("wb") as copy:
            while chunk := source.read(limits.MEGABYTE):
                copy.write(chunk)
                limits.check_bytes(copy.tell(), limits.MAX_FILE_BYTES)
        yield path
