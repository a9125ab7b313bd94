"""Whether the user wanted an effect. The reading itself is left to `toprope.language`."""

from toprope.facts.intent import facts, payments
from toprope.facts.intent.conversation import request_of

__all__ = ["facts", "payments", "request_of"]
