"""Where jobs run: on threads here, or on a Ray cluster. Either way results come back in the jobs' order."""

import logging
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from toprope.core.errors import TopropeError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Pool(Protocol):
    def map(self, work: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> Generator[_Result]: ...


@dataclass(frozen=True)
class LocalPool:
    """Threads, because an episode spends its time waiting for a model."""

    workers: int = 1

    def map(self, work: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> Generator[_Result]:
        if self.workers == 1:
            yield from map(work, jobs)
            return
        with ThreadPoolExecutor(self.workers) as threads:
            yield from threads.map(work, jobs)


class RayPool:
    """A job whose worker dies is run again on another."""

    def __init__(self, address: str, workers: int) -> None:
        try:
            import ray
        except ImportError:
            raise TopropeError("Ray is not installed. In Toprope's clone, run: pip install '.[ray]'") from None
        self._workers = workers
        start = "Start a cluster with `ray start --head`, then pass --ray auto."
        if address == "local":
            # A new cluster opens ports and asks the cloud's metadata service who it is. That is the user's to decide.
            raise TopropeError(f"Toprope only joins a Ray cluster. {start}")
        try:
            ray.init(address, ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, ValueError) as error:
            raise TopropeError(f"Cannot reach Ray at {address} ({error}). {start}") from error

    def map(self, work: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> Generator[_Result]:
        import ray

        task: Any = ray.remote(max_retries=3)(_apply)
        shared = ray.put(work)
        started: list[Any] = []
        # Ray reports a dead worker on standard output, where the results go.
        aside = ExitStack()
        aside.enter_context(redirect_stdout(sys.stderr))
        try:
            for job in jobs:
                # Only `workers` at once, so that a big cluster does not flood the model's endpoint.
                running = ray.wait(started, num_returns=len(started), timeout=0)[1] if started else []
                if len(running) >= self._workers:
                    ray.wait(running)
                started.append(task.remote(shared, job))
                while started and ray.wait(started[:1], timeout=0)[0]:
                    yield ray.get(started.pop(0))
            while started:
                yield ray.get(started.pop(0))
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            raise TopropeError(f"Ray failed ({error}). Run the command again to resume.") from error
        finally:
            aside.close()
            for reference in started:
                ray.cancel(reference)


def _apply(work: Callable[[_Job], _Result], job: _Job) -> _Result:
    return work(job)
