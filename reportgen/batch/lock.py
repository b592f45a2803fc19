"""An exclusive lock on an output directory, so that concurrent runs take turns."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

lazy import filelock

LOCK_FILE = ".reportgen.lock"


@contextmanager
def lock_output_directory(
    directory: Path, on_wait: Callable[[Path], None] = lambda _: None
) -> Iterator[None]:
    """Create and lock `directory`. If it is already locked, call `on_wait` with it, then wait.

    The operating system releases the lock of a killed process.
    """
    with ExitStack() as stack:
        # An unwritable directory needs no lock, and publishing to it reports the cause.
        with suppress(OSError, UnicodeEncodeError):
            directory.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(directory / LOCK_FILE)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                on_wait(directory)
                stack.enter_context(lock.acquire())
        yield
