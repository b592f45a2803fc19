"""`Worker`: a subprocess that runs tasks, so that a crash or a hang fails only one report.

Each worker has its own pair of pipes, because a shared pipe deadlocks if a worker dies while
writing. It is spawned with `subprocess`: a fork would lose the threads of Typst and Arrow, and
`multiprocessing` would run the caller's script again.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

from reportgen.batch.causes import PrivateError
from reportgen.batch.datafile import DataFile
from reportgen.batch.internal_error import InternalError
from reportgen.errors import DataFreeError, ReportError
from reportgen.tuning import tune_process

Call = tuple[Callable[..., Any], tuple[Any, ...]]
CACHED_DATA = ...
"""Sent in place of a `DataFile` that the receiver already has."""


def call_catching_errors(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Return `function(*arguments)`, or a picklable `ReportError` if it raises."""
    try:
        return function(*arguments)
    except InternalError as error:
        return error
    except DataFreeError as error:
        return ReportError(str(error), error.key)
    except ReportError as error:
        return PrivateError(str(error), error.key)
    except MemoryError:
        return ReportError("there was not enough memory. Close other programs, or lower --jobs.")
    except Exception as error:
        return InternalError(
            f"reportgen itself failed ({error!r}). Rerun with --debug for the traceback, and "
            "please report it with the config.",
            traceback.format_exc(),
        )


class Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._cached_digest: str | None = None

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Any:
        """Run `call_catching_errors` in the subprocess, which is killed after `timeout` seconds."""
        try:
            process = self._ensure_process()
        except OSError as error:
            return ReportError(f"no worker could be started: {error.strerror}. Lower --jobs.")
        assert process.stdin
        assert process.stdout
        start_time = time.monotonic()
        timer = threading.Timer(timeout, process.kill)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(
                (function, tuple(map(self._replace_cached_data, arguments))), process.stdin, 5
            )
            process.stdin.flush()
            return pickle.load(process.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            self.close()
            has_timed_out = time.monotonic() - start_time >= timeout
            return _create_termination_error(process.returncode, timeout if has_timed_out else None)
        finally:
            timer.cancel()

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process = self._process
        self._process = self._cached_digest = None
        if process:
            with suppress(OSError), process, suppress(subprocess.TimeoutExpired):
                try:
                    process.communicate(timeout=1)
                finally:
                    process.kill()

    def _ensure_process(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the parent to handle
            )
        return self._process

    def _replace_cached_data(self, argument: object) -> object:
        if not isinstance(argument, DataFile):
            return argument
        cached_digest, self._cached_digest = self._cached_digest, argument.digest
        return CACHED_DATA if cached_digest == argument.digest else argument


def _create_termination_error(return_code: int, timeout: float | None) -> ReportError:
    """Describe a worker's termination. `timeout` is None unless it was exceeded."""
    if timeout:
        return ReportError(
            f"the report took over {timeout:g} s, so it was stopped. Allow more with --timeout."
        )
    cause = (
        f"by a signal ({signal.strsignal(-return_code)})"
        if return_code < 0
        else f"with status {return_code}"
    )
    return ReportError(
        f"the worker process was ended {cause}. If memory ran out, lower --jobs. Then run again."
    )


def _serve_calls() -> None:
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Redirect stdout to stderr, so that a library's output cannot corrupt the responses.
    request_pipe, response_pipe = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, loading a library that inspects standard input hangs while another thread is
    # blocked reading the same pipe (numpy issue 24290).
    with open(os.devnull, "rb") as null_device:  # noqa: PTH123
        os.dup2(null_device.fileno(), 0)
    calls: SimpleQueue[Call | None] = SimpleQueue()
    threading.Thread(target=_read_calls, args=(request_pipe, calls), daemon=True).start()
    data, module_count = None, 0
    while call := calls.get():
        function, sent_arguments = call
        data = next(
            (argument for argument in sent_arguments if isinstance(argument, DataFile)), data
        )
        arguments = tuple(
            data if argument is CACHED_DATA else argument for argument in sent_arguments
        )
        try:
            pickle.dump(call_catching_errors(function, arguments), response_pipe, 5)
            response_pipe.flush()
        except OSError:
            os._exit(1)
        # Collecting keeps memory constant, and takes 1 ms with the libraries' objects frozen.
        gc.collect()
        if module_count != len(sys.modules):
            module_count = len(sys.modules)
            gc.freeze()


def _read_calls(request_pipe: BinaryIO, calls: SimpleQueue[Call | None]) -> None:
    """Queue the calls from `request_pipe`. When the parent closes it, exit even during a task."""
    try:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                calls.put(pickle.load(request_pipe))
    finally:
        calls.put(None)
    time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    _serve_calls()
