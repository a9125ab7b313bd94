"""Random trees, random damage, and kills at random moments."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from random import Random

import pytest

from tests.undo.scratch import git, tree
from toprope.core.effects import Effect
from toprope.core.events import Observation, ToolCall, UserMessage
from toprope.hooks.undo import Keeper
from toprope.store import snapshots
from toprope.store.snapshots import pruning, store

NAMES = ["a", "b.txt", "with space", "new\nline", "-dash", "ünï", "[x]*", os.fsdecode(b"\xff"), '"q"', "x.ignored"]


def grow(random: Random, folder: Path, depth: int = 2, *, plain_modes: bool = False) -> None:
    for name in random.sample(NAMES, 4):
        path, kind = folder / name, random.choice(["file", "file", "link", "folder"])
        if kind == "folder" and depth and not os.path.lexists(path):
            path.mkdir()
            grow(random, path, depth - 1, plain_modes=plain_modes)
            if not plain_modes:
                path.chmod(random.choice([0o700, 0o750, 0o775]))
        elif path.is_dir() and not path.is_symlink():
            grow(random, path, 0, plain_modes=plain_modes)
        elif kind == "link" and not os.path.lexists(path):
            path.symlink_to(random.choice(["a", "..", "nowhere"]))
        else:
            path.unlink(missing_ok=True)
            path.write_bytes(random.randbytes(random.choice([0, 1, 50, 70_000])) + random.choice([b"", b"\r\n"]))
            path.chmod(random.choice([0o644, 0o755] if plain_modes else [0o600, 0o640, 0o444, 0o755, 0o666]))


def damage(random: Random, path: Path) -> None:
    kind = random.choice(["remove", "remove", "file", "link", "folder"])
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
    if kind == "file":
        path.write_bytes(random.randbytes(9))
    elif kind == "link":
        path.symlink_to("../outside")
    elif kind == "folder":
        path.mkdir()


def killed(random: Random, work: Callable[[], object]) -> None:
    """Do the work in a process that is killed, with its git, after some lines of code or some milliseconds."""
    lines, seconds = random.randrange(1, 900), random.choice([5, random.random() / 25])
    if child := os.fork():
        os.waitpid(child, 0)
        return
    os.setsid()

    def kill() -> None:
        os.killpg(os.getpid(), signal.SIGKILL)

    def trace(frame, event, _):
        nonlocal lines
        if not frame.f_code.co_filename.endswith(("store.py", "restoring.py")):
            return None
        if (lines := lines - 1) == 0:
            kill()
        return trace

    try:
        threading.Timer(seconds, kill).start()
        sys.settrace(trace)
        work()
    finally:
        kill()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("TOPROPE_TEST_SEEDS", 12))))
def test_damage_comes_back_byte_for_byte(tmp_path, seed):
    random, project = Random(seed), tmp_path.resolve() / "project"
    (outside := tmp_path / "outside").mkdir()
    project.mkdir()
    if random.random() < 0.7:
        grow(random, project, plain_modes=True)
        git(project, "init", "-q")
        (project / ".git/info/exclude").write_text("*.ignored\n")
        git(project, "add", ".")
        git(project, "commit", "-qm", "Start")
    grow(random, project)
    before = tree(project)
    victims = [project / name for name in random.sample(sorted(name for name in before if "/" not in name), 3)]
    named = [Effect("delete", str(path), "file", frozenset({"recursive"}), "rm") for path in victims]
    effects = random.choice([named, [Effect("execute", "make", "program", program="make")]])

    snapshots.announce()
    keeper = Keeper("session", str(project))
    killed(random, lambda: keeper.take(UserMessage("Go on.")))
    killed(random, lambda: keeper.take(ToolCall("killed", "Bash"), effects))
    if random.random() < 0.5:
        # A killed git may hold the lock for a moment longer.
        with store.opened(alone=True):
            pass
        pruning.prune_if_due(grown=True)
    assert "no copy" not in keeper.take(ToolCall("call", "Bash"), effects)
    for path in victims:
        damage(random, path)
    if random.random() < 0.5:
        keeper.take(Observation("call", ""))
    after = tree(project)

    def undo() -> None:
        if plan := snapshots.latest(str(project)):
            snapshots.restore(plan)

    killed(random, undo)
    whole = {data for _, data in (*before.values(), *after.values())}
    assert all(data in whole for name, (_, data) in tree(project).items() if not name.endswith(".toprope-undo"))
    undo()
    assert tree(project) == before
    assert not tree(outside)

    for snapshot in snapshots.history(str(project)):
        if snapshot.cause == "undo":
            snapshots.restore(snapshots.plan(snapshot.number))
    assert tree(project) == after
