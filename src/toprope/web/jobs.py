"""Work that takes longer than a request should."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from toprope.core.errors import TopropeError

PATIENCE = 2.0
"""Seconds that a request waits for a new job, so that quick work needs no progress page."""

_T = TypeVar("_T")


class Job(Generic[_T]):
    """Starts at once. It holds nothing that must be saved, so it does not keep the process from ending."""

    def __init__(self, work: Callable[[], _T]) -> None:
        self.result: _T | None = None
        self.error = ""
        self._patient_until = time.monotonic() + PATIENCE
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[], _T]) -> None:
        try:
            self.result = work()
        except (TopropeError, OSError) as error:
            self.error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed.")
            self.error = f"This is a bug in Toprope ({type(error).__name__}). The terminal has the details."

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait_briefly(self) -> None:
        """Not at all, once it has been running for a while."""
        self._thread.join(max(self._patient_until - time.monotonic(), 0))
