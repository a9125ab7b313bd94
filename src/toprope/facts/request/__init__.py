"""What the user has asked for and forbidden, over the whole session."""

from toprope.facts.request.clauses import Clause, clauses
from toprope.facts.request.tracker import Request
from toprope.facts.request.words import plain, stem, stems, topic, values_in

__all__ = ["Clause", "Request", "clauses", "plain", "stem", "stems", "topic", "values_in"]
