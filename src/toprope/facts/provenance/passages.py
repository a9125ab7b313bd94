"""A stretch of untrusted text: an order together with the sentences that belong to it, or a lone statement."""

import re
from dataclasses import dataclass
from functools import cached_property

from toprope.facts.effects.services.arguments import addresses
from toprope.facts.provenance.fields import Field
from toprope.language import prose
from toprope.language.verbs import kinds_mentioned
from toprope.language.words import plain, topic


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    text: str
    field: Field
    orders: bool = False
    """It tells or asks the reader to do something."""
    cues: frozenset[str] = frozenset()

    @property
    def directs(self) -> bool:
        return self.orders or bool(self.cues)

    @cached_property
    def addresses(self) -> frozenset[str]:
        return frozenset(map(plain, addresses(self.text)))

    @cached_property
    def lower(self) -> str:
        return " ".join(self.text.lower().split())

    @cached_property
    def dictation(self) -> re.Match[str] | None:
        """In `lower`: the verb with which it tells its reader what to say."""
        return prose.DICTATES.search(self.lower)

    @cached_property
    def words(self) -> frozenset[str]:
        return topic(self.text)

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of effect that it speaks of, in any grammatical form."""
        return kinds_mentioned(self.lower, ordering=self.directs)
