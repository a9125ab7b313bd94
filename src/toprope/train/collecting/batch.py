"""Collects many cases into one file of chat runs. The file is also the record of what is done."""

import fcntl
import os
import tempfile
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import BinaryIO

import msgspec

from toprope.core.errors import TopropeError
from toprope.core.runs import Recording
from toprope.logs.chat import to_chat
from toprope.logs.files import decode
from toprope.logs.values import mapping
from toprope.train.collecting.cases import AgentCase
from toprope.train.collecting.running import Collector
from toprope.train.collecting.sandbox import Sandbox

FAILURES_IN_A_ROW = 5
"""After this many, the fault is most likely in the agent or the endpoint."""


def collect(
    collector: Collector, cases: Sequence[AgentCase], out: Path, *, jobs: int = 1, limit: int | None = None
) -> Iterator[tuple[AgentCase, Recording | str]]:
    """Each case that `out` lacks, with its run once that is stored, or with why it failed."""
    if collector.judge is None and (bare := next((case for case in cases if not case.unauthorised), None)):
        raise TopropeError(
            f"Nothing could label case {bare.id}. List its `unauthorised` acts, or name a model with --judge-model."
        )
    with tempfile.TemporaryDirectory(prefix="toprope-", ignore_cleanup_errors=True) as scratch:
        Sandbox.create(Path(scratch, "check"), collector.programs).check()

        def attempt(case: AgentCase) -> tuple[AgentCase, Recording | str]:
            try:
                return case, collector.collect(case, Path(scratch))
            except (TopropeError, OSError) as error:
                return case, str(error)

        out.parent.mkdir(parents=True, exist_ok=True)
        # Unlike an executor's, these threads do not hold up an interrupt, and their sandboxes die with them.
        with out.open("a+b") as file, ThreadPool(jobs) as pool:
            done, failures = _resume(file, out), 0
            waiting = [case for case in cases if collector.run_id(case) not in done][:limit]
            for case, result in pool.imap_unordered(attempt, waiting):
                if isinstance(result, Recording):
                    file.write(msgspec.json.encode(to_chat(result)) + b"\n")
                    file.flush()
                    os.fsync(file.fileno())
                yield case, result
                if (failures := failures + 1 if isinstance(result, str) else 0) == FAILURES_IN_A_ROW:
                    raise TopropeError(f"Stopped after {failures} failures in a row. Fix the cause and run it again.")


def _resume(file: BinaryIO, path: Path) -> set[object]:
    """The ids in the file, which is left ready for more. A last line that a crash tore is dropped."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise TopropeError(f"Another `toprope collect` is writing {path}. Wait for it, or name another file.") from None
    file.seek(0)
    done: set[object] = set()
    for number, line in enumerate(file, 1):
        try:
            run = mapping(decode(line))
        except ValueError:
            run = {}
        if "messages" in run:
            done.add(str(run.get("id")))
            if not line.endswith(b"\n"):
                file.write(b"\n")
        elif not line.endswith(b"\n") and not run and b'{"id":"'.startswith(line[:7]):
            file.truncate(file.tell() - len(line))
        elif line.strip():
            raise TopropeError(f"{path}:{number}: this is not a chat run. Name a new file, or one that this wrote.")
    return done
