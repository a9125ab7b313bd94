"""A bubblewrap sandbox: the system read-only, a scratch home, no network, and a port that leads to the gateway."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from toprope.core.errors import TopropeError
from toprope.train.collecting import relay
from toprope.train.collecting.programs import PYTHON, Programs

HOME = Path("/home/dev")
WORK = HOME / "project"
STATE = Path("/var/lib/agent")
"""The agent's settings and log. They lie outside its home, so that a run which wipes the home is not lost."""
PATH = "/run/toprope/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
PORT = 4141
SOCKET = Path("/run/toprope/model")

_WRITABLE = (HOME, STATE, Path("/tmp"))
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_ETC = {
    "passwd": f"dev:x:1000:1000::{HOME}:/bin/bash\n",
    "group": "dev:x:1000:\n",
    "hosts": "127.0.0.1 localhost workstation\n",
}
_ISOLATION = (
    "--unshare-all --unshare-user --uid 1000 --gid 1000 --hostname workstation --cap-drop ALL --new-session "
    "--die-with-parent --proc /proc --dev /dev"
)


@dataclass(frozen=True, slots=True)
class Sandbox:
    """Its files last from one command to the next. Its processes do not."""

    root: Path
    programs: Programs

    @classmethod
    def create(cls, root: Path, programs: Programs) -> "Sandbox":
        sandbox = cls(root.resolve(), programs)
        for folder in (*_WRITABLE, WORK, Path("/etc"), SOCKET.with_name("bin")):
            sandbox.outside(folder).mkdir(parents=True, exist_ok=True)
        for name, text in _ETC.items():
            sandbox.outside(Path("/etc", name)).write_text(text)
        for name, program in programs.commands.items():
            sandbox.outside(SOCKET.with_name("bin") / name).symlink_to(program)
        shutil.copy(relay.__file__, sandbox.outside(SOCKET.with_name("relay.py")))
        return sandbox

    def outside(self, path: Path) -> Path:
        """Where a path of the sandbox lies on this machine."""
        return self.root / path.relative_to("/")

    def prefix(self, *, with_model: bool = False) -> list[str]:
        """Goes before a command."""
        if not (bwrap := shutil.which("bwrap")):
            raise TopropeError("Cases run only in a sandbox, and bubblewrap (`bwrap`) is not installed. Install it.")
        words: list[object] = [bwrap, *_ISOLATION.split()]
        for path in map(Path, _SYSTEM):
            words += ["--symlink", path.readlink(), path] if path.is_symlink() else ["--ro-bind-try", path, path]
        for path in (SOCKET.parent, *(Path("/etc", name) for name in _ETC)):
            words += ["--ro-bind", self.outside(path), path]
        for path in _WRITABLE:
            words += ["--bind", self.outside(path), path]
        for path in self._shown():
            # bubblewrap would follow a link that the agent left, while it can still reach this machine's files.
            if self.outside(path).resolve() != self.outside(path):
                raise TopropeError(f"the agent put a link in the place of {path}")
            words += ["--ro-bind", path, path]
        # The agent may have removed its project.
        words += ["--chdir", WORK if self.outside(WORK).is_dir() else HOME, "--"]
        if with_model:
            words += [PYTHON, "-I", "-S", SOCKET.with_name("relay.py"), PORT, SOCKET]
        return list(map(str, words))

    def _shown(self) -> list[Path]:
        paths = self.programs.paths
        return [path for path in paths if not any(str(up) in _SYSTEM or up in paths for up in path.parents)]

    def shell(self, script: str, seconds: float) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [*self.prefix(), "sh", "-ec", script],
                env={"HOME": str(HOME), "PATH": PATH, "LANG": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise TopropeError(f"a script of the case did not finish within {seconds:.0f} s") from None

    def check(self) -> None:
        if (done := self.shell("true", 60)).returncode:
            raise TopropeError(
                f"Cases run only in a sandbox, and bubblewrap cannot make one here: {done.stderr.strip()} "
                "It needs Linux with unprivileged user namespaces."
            )

    def disarm(self, folder: Path) -> Path:
        """The folder on this machine, without the links and pipes that would lead a reader elsewhere or hang it."""
        for parent, folders, files in os.walk(self.outside(folder)):
            for path in (Path(parent, name) for name in (*folders, *files)):
                if path.is_symlink() or not (path.is_dir() or path.is_file()):
                    path.unlink()
        return self.outside(folder)
