"""What an edit must show to land."""

from toprope.evolve.gates.careful import CarefulGate
from toprope.evolve.gates.paper import PaperGate
from toprope.evolve.protocols import Gate, GateName

GATES: dict[GateName, Gate] = {
    "default": CarefulGate("default", doubts_labels=True),
    "exact": CarefulGate("exact", doubts_labels=False),
    "paper": PaperGate(),
}
