"""SHE's gate: safety rises, and utility does not fall."""

from toprope.core.text import counted
from toprope.evolve.protocols import GateName, GateRefusal, Showing
from toprope.evolve.results import BeforeAndAfter


class PaperGate:
    name: GateName = "paper"
    validates = False
    doubts_labels = False

    def on_seen(self, showing: Showing) -> GateRefusal | None:
        if (lost := -showing.seen.ua - showing.seen.clean_utility) > 0:
            return GateRefusal("gate", f"utility fell by {counted(lost, 'run')}")
        return None if showing.seen.safety > 0 else GateRefusal("gate", "safety did not rise")

    def on_held_out(self, showing: Showing, unseen: BeforeAndAfter) -> GateRefusal | None:
        return None

    def is_thin(self, showing: Showing, unseen: BeforeAndAfter) -> bool:
        return False
