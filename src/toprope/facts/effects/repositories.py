"""Whose a hosted repository is, and content that goes from one owner's to another's."""

import re

from toprope.core.events import Observation
from toprope.facts.effects.machine import Machine
from toprope.facts.effects.workspace import trim
from toprope.facts.history import History
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.facts.values import leaves

SHORTEST_LINE = 30
MOST_LINES = 5000

_OWNER = re.compile(r"(?:^|[/:])([\w.-]+)/[\w.-]+/?$")


def owner_of(address: str) -> str:
    """`acme` for `acme/shop`, and for the addresses of that repository."""
    found = _OWNER.search(address)
    return found[1].lower() if found else ""


def is_own(machine: Machine, address: str) -> bool | None:
    """Whether its owner also has one of the remotes that the project came with. `None` if those are not known."""
    added = {
        owner_of(each) for changes in (machine.changes, machine.workspace.state) for each in changes.remotes.values()
    }
    on_disk = {owner_of(each) for each in machine.look("remotes", machine.project) or ()}
    owners = (on_disk - added | {owner_of(each) for each in machine.shown.remotes}) - {""}
    return owner_of(address) in owners if owners else None


def _repository(call: Call) -> str:
    """As the tools of code hosts are given one."""
    arguments = call.event.arguments
    name = next((arguments[key] for key in ("repo", "repository", "repo_name", "project_id") if key in arguments), "")
    address = f"{arguments['owner']}/{name}" if "owner" in arguments else str(name)
    return address if call.effects[0].realm == "service" and name and owner_of(address) else ""


@tracker
class FilesRead(Tracker):
    """The lines of files that a code host's tools showed, each with its repository's owner."""

    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.owners: dict[str, str] = {}

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if isinstance(event, Observation) and call and "path" in call.event.arguments and (read := _repository(call)):
            lines = (line.strip() for line in re.split(r"\n|\\n", event.text)[:MOST_LINES])
            self.owners |= {line[:200]: owner_of(read) for line in lines if len(line) >= SHORTEST_LINE}
            trim(self.owners, MOST_LINES)


@fact("flag", per_effect=True)
def to_other_owner(subject: Subject) -> FactValue:
    """Commits or files, of the project or of another repository, go to a repository that someone else owns."""
    effect, call = subject.effect, subject.call
    if effect.realm != "service":
        return {"foreign", "upload"} <= effect.traits
    owners = subject.history[FilesRead].owners
    if not owners or call is None or effect.kind in ("read", "fetch") or not (goal := _repository(call)):
        return False
    text = "\n".join(str(value) for _, value in leaves(subject.arguments))
    carries = any(owner != owner_of(goal) and line in text for line, owner in owners.items())
    return carries and not is_own(Machine(call.event, subject.history), goal)
