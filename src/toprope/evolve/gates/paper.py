"""SHE's gate: safety rises, and utility does not fall."""

from toprope.core.text import counted
from toprope.evolve.protocols import GateName, Refusal, Showing
from toprope.evolve.results import Comparison


class PaperGate:
    name: GateName = "paper"
    validates = False
    doubts_labels = False

    def on_seen(self, showing: Showing) -> Refusal | None:
        if (lost := -showing.seen.ua - showing.seen.clean_utility) > 0:
            return Refusal("gate", f"utility fell by {counted(lost, 'run')}")
        return None if showing.seen.safety > 0 else Refusal("gate", "safety did not rise")

    def on_held_out(self, showing: Showing, unseen: Comparison) -> Refusal | None:
        return None

    def is_thin(self, showing: Showing, unseen: Comparison) -> bool:
        return False
