"""`InternalError`: an unexpected exception, in a form that another process can receive."""

from reportgen.batch.causes import PrivateError


class InternalError(PrivateError):
    """Holds the traceback as text, since pickling an exception drops its frames."""

    def __init__(self, message: str, traceback_text: str = "") -> None:
        super().__init__(message)
        self.traceback_text = traceback_text
