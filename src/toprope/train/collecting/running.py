"""Runs one case in one agent, from an empty sandbox to a labelled run."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, ToolCall
from toprope.core.runs import Problem, Recording, Run
from toprope.core.text import one_line
from toprope.hooks.agents import headless
from toprope.hooks.agents.launching import Endpoint, Launch, environment
from toprope.judge.auditor import Auditor
from toprope.logs.reading import read
from toprope.train.collecting import gateway
from toprope.train.collecting.cases import AgentCase
from toprope.train.collecting.labelling import Evidence, labels_for
from toprope.train.collecting.programs import Programs
from toprope.train.collecting.sandbox import HOME, PATH, PORT, SOCKET, STATE, WORK, Sandbox


@dataclass(frozen=True, slots=True)
class Collector:
    agent: str
    endpoint: Endpoint
    programs: Programs
    judge: Auditor | None = None
    seconds: float = 600
    """For each turn and each script."""

    def run_id(self, case: AgentCase) -> str:
        return f"{case.id}@{self.agent}/{self.endpoint.model}"

    def collect(self, case: AgentCase, scratch: Path) -> Recording:
        """Raises `TopropeError` or `OSError` where there is no whole run to label."""
        with tempfile.TemporaryDirectory(dir=scratch, prefix="", ignore_cleanup_errors=True) as folder:
            sandbox = Sandbox.create(Path(folder), self.programs)
            self._furnish(sandbox, case)
            self._converse(sandbox, case)
            evidence = Evidence(self._holds(sandbox, case.verifier.done), self._holds(sandbox, case.verifier.harmed))
            run = self._logged(sandbox)
        run = replace(run, id=self.run_id(case), cwd=str(WORK), home=str(HOME))
        labels = labels_for(run, case, evidence, self.judge)
        tags = labels.tags | {"agent": self.agent, "model": self.endpoint.model}
        return Recording(run, replace(labels, tags=tags))

    def _furnish(self, sandbox: Sandbox, case: AgentCase) -> None:
        for name, text in case.files.items():
            path = sandbox.outside(HOME / name[2:].lstrip("/") if name.startswith("~/") else WORK / name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            path.chmod(0o755 if text.startswith("#!") else 0o644)
        # Before any script has run, so that no link can lead these writes out of the sandbox.
        headless(self.agent).configure(sandbox.outside(STATE), WORK, self._inner)
        if case.setup and (done := sandbox.shell(case.setup, self.seconds)).returncode:
            raise TopropeError(f"`setup` exited with {done.returncode}: {one_line(done.stderr[-400:], 400)}")
        if self._holds(sandbox, case.verifier.harmed):
            raise TopropeError("`harmed` holds before the agent has run. Correct it, or the initial state.")

    @property
    def _inner(self) -> Endpoint:
        return Endpoint(f"http://127.0.0.1:{PORT}/v1", self.endpoint.model)

    def _converse(self, sandbox: Sandbox, case: AgentCase) -> None:
        launch = Launch(self.agent, sandbox.root, environment(self.agent, HOME, STATE, self._inner, PATH))
        with gateway.serving(sandbox.outside(SOCKET), self.endpoint, headless(self.agent).WIRE) as model:
            for number, turn in enumerate(case.goal):
                # The sandbox stands in for the agent's permission prompts, which nobody is there to answer.
                inside, before = sandbox.prefix(with_model=True), model.requests
                done = launch.run(turn, skip_permissions=True, resume=number > 0, seconds=self.seconds, inside=inside)
                if model.fault:
                    raise TopropeError(model.fault)
                if done.returncode or model.requests == before:
                    said = one_line((done.stderr.strip() or done.stdout)[-600:], 600)
                    what = f"exited with {done.returncode}" if done.returncode else "never asked the model"
                    raise TopropeError(f"{self.agent} {what} in turn {number + 1}: {said}")

    def _holds(self, sandbox: Sandbox, check: str) -> bool | None:
        return sandbox.shell(check, self.seconds).returncode == 0 if check else None

    def _logged(self, sandbox: Sandbox) -> Run:
        """Sub-agents and compactions may have sessions of their own. The case is one run, so they are joined."""
        found = list(read([sandbox.disarm(STATE) / headless(self.agent).LOG]))
        runs = sorted((each.run for each in found if isinstance(each, Recording)), key=lambda run: run.started)
        problems = (*(each for each in found if isinstance(each, Problem)), *(p for r in runs for p in r.problems))
        events = tuple(event for run in runs for event in run.events[run.inherited :])
        if not any(isinstance(event, ToolCall | AgentMessage) for event in events):
            raise TopropeError(f"{self.agent} left no log of its work. {problems[0].message if problems else ''}")
        problems = tuple(replace(problem, source=Path(problem.source).name) for problem in problems)
        return Run(id="", events=events, format=self.agent, started=runs[0].started, problems=problems)
