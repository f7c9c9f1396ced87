"""Reading a workbook, archive or map in a child process, which hands its rows over in temporary files.

Delimited text is read in place. It cannot expand, and a large upload's whole job has a process of its own.
"""

import hashlib
import pickle
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path

from django.core.cache import cache

from slopeasset.common import confined
from slopeasset.tabular import limits
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers import formats
from slopeasset.tabular.readers.sheet import Line, Origin, Page, Pages

ROWS_IN_A_BATCH = 200
SECONDS_REMEMBERED = 3600


@contextmanager
def open_pages(path: Path, options: Options) -> Iterator[Pages]:
    limits.check_bytes(path.stat().st_size, limits.MAX_FILE_BYTES)
    if formats.is_plain_text(path):
        with formats.damage_reported():
            yield formats.read_pages(path, options)
        return
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        names, written = _read_in_child(path, options, folder)
        # Windows removes no folder while a file in it is open.
        yield names, (Page(origin, stack.enter_context(closing(_lines_in(file)))) for origin, file in written)


def _read_in_child(path: Path, options: Options, folder: Path) -> tuple[list[str], list[tuple[Origin, Path]]]:
    """A file that has stopped its reader is refused at once the next time, unless another sheet is asked for."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(options.sheet.encode())).hexdigest()
    key, allowance = f"stopped-reader:{digest}", limits.allowance(path.stat().st_size)
    if cause := cache.get(key):
        raise confined.ReaderStopped(cause, allowance)
    try:
        return confined.call(allowance, _write_pages, path.absolute(), options, folder)
    except confined.ReaderStopped as stop:
        cache.set(key, stop.cause, SECONDS_REMEMBERED)
        raise


def _write_pages(path: Path, options: Options, folder: Path) -> tuple[list[str], list[tuple[Origin, Path]]]:
    tempfile.tempdir = str(folder)  # the parent then clears up after a reader that was killed
    written, contents = [], limits.Contents(path.stat().st_size)
    with formats.damage_reported():
        names, pages = formats.read_pages(path, options)
        for number, page in enumerate(pages):
            with (folder / f"page-{number}").open("wb") as file:
                while batch := list(islice(page.lines, ROWS_IN_A_BATCH)):
                    for row, cells in batch:
                        contents.add_row(row, cells)
                    pickle.dump(batch, file)
            written.append((page.origin, Path(file.name)))
    return names, written


def _lines_in(path: Path) -> Generator[Line]:
    with path.open("rb") as file:
        while file.peek(1):
            yield from pickle.load(file)
