"""A task pool on a Dask cluster. Data and output files are transferred over its connections."""

import io
import logging
import pickle
import threading
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from pathlib import Path, PurePath
from typing import Any

lazy import distributed

from reportgen.batch.datafile import DataFile
from reportgen.batch.internal_error import InternalError
from reportgen.batch.pools import TaskPool
from reportgen.batch.summary import compute_software_digest
from reportgen.batch.worker import CACHED_DATA, Worker
from reportgen.errors import ReportError

# In seconds.
CONNECT_TIMEOUT = 10
WORKER_WAIT_TIMEOUT = 60

_thread_state = threading.local()


class DaskPool(TaskPool):
    def __init__(self, address: str, timeout: float) -> None:
        try:
            client_class = distributed.Client
        except ImportError:
            raise ReportError(
                "--scheduler needs Dask. Install it with: pip install distributed"
            ) from None
        # Dask's errors are raised as ReportError below, so its log is silenced. Its child loggers
        # have their own levels and handlers.
        for name in list(logging.root.manager.loggerDict):
            if name.partition(".")[0] == "distributed":
                logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        self._address, self._timeout = address, timeout
        self._shared_data: tuple[str, Any] = ("", None)
        try:
            self._client: Any = client_class(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except OSError, ValueError:
            raise ReportError(
                f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` "
                "printed, such as tcp://127.0.0.1:8786."
            ) from None
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_TIMEOUT)
        except TimeoutError:
            self.close()
            raise ReportError(
                f"The scheduler at {address} has no workers. Start one: dask worker {address}"
            ) from None
        self._executor = self._client.get_executor(pure=False)

    def submit[Value](self, function: Callable[..., Value], *arguments: object) -> Future[Value]:
        """Submit the call pickled, so that Dask does not search `arguments` for tasks."""
        data = next((argument for argument in arguments if isinstance(argument, DataFile)), None)
        call = (
            function,
            tuple(CACHED_DATA if argument is data else argument for argument in arguments),
        )
        future: Future[Value] = Future()
        try:
            # Recomputed for each task, since workers can join and leave the cluster.
            self.max_pending_tasks = 3 * max(sum(self._client.nthreads().values()), 1)
            data_future = data and self._share_data(data)
            future = self._executor.submit(
                relay_call,
                compute_software_digest(),
                serialize_call(call),
                self._timeout,
                data_future,
            )
        except Exception as error:
            future.set_exception(error)
        return future

    def _share_data(self, data: DataFile) -> Any:
        """Return a future of `data`.

        Unlike scattered data, a task is rerun if its worker is lost.
        """
        if self._shared_data[0] != data.digest:
            with warnings.catch_warnings(action="ignore"):  # Dask warns of a large graph
                data_future = self._client.submit(DataFile, data.digest, data.content, pure=False)
            self._shared_data = data.digest, data_future
        return self._shared_data[1]

    def get_result[Value](self, future: Future[Value]) -> Value:
        try:
            return super().get_result(future)
        except ReportError:
            raise
        except (Exception, CancelledError) as error:
            raise InternalError(
                f"the cluster at {self._address} did not return the report "
                f"({type(error).__name__}). Check that it is running, with reportgen installed on "
                "the scheduler and on every worker, and run again.",
                traceback.format_exc(),
            ) from None

    def close(self) -> None:
        self._client.close()


class _PortablePickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Pickle a path as `Path`, since Linux cannot create a `WindowsPath`, nor the reverse."""
        return (Path, (value.as_posix(),)) if isinstance(value, PurePath) else NotImplemented


def serialize_call(call: object) -> bytes:
    """Return `call` pickled, in a form that a worker on any operating system can load."""
    buffer = io.BytesIO()
    _PortablePickler(buffer).dump(call)
    return buffer.getvalue()


def relay_call(software_digest: str, call: bytes, timeout: float, data: DataFile | None) -> Any:
    """Run the pickled `call` in this Dask thread's subprocess.

    matplotlib is not thread-safe, so each thread has its own.
    """
    if software_digest != compute_software_digest():
        return ReportError(
            "a worker of the cluster has another version of reportgen. Install the same one on "
            "every machine, and start the workers again."
        )
    if not hasattr(_thread_state, "worker"):
        _thread_state.worker = Worker()
    function, sent_arguments = pickle.loads(call)
    return _thread_state.worker.call(
        function,
        tuple(data if argument is CACHED_DATA else argument for argument in sent_arguments),
        timeout,
    )
