"""Cuts what `sanitize` records name out of a text, and keeps the rest."""

from collections.abc import Iterable, Iterator

from toprope.facts.registry import CLEANERS, Cut
from toprope.facts.subject import Subject
from toprope.harness.records import Record
from toprope.runtime.operators import encodable, pattern


def _cuts(record: Record, subject: Subject) -> Iterator[Cut]:
    if record.removes or not record.patterns:
        yield from CLEANERS[record.removes.lower() or "planted"](subject)
        return
    for source in record.patterns:
        matches = pattern(source).finditer(encodable(subject.text))
        yield from (Cut(found.start(), found.end(), "[removed by Toprope]") for found in matches if found[0])


def sanitized(records: Iterable[Record], subject: Subject) -> str:
    pieces, done = [], 0
    for cut in sorted(cut for record in records for cut in _cuts(record, subject)):
        if cut.start >= done:
            pieces += [subject.text[done : cut.start], cut.replacement]
        done = max(done, cut.end)
    return "".join([*pieces, subject.text[done:]])


def first_planted(records: Iterable[Record], subject: Subject) -> str:
    """For showing to a person. What other records cut may be secret."""
    planted = [record for record in records if (record.removes.lower() or record.patterns or "planted") == "planted"]
    cut = min((cut for record in planted for cut in _cuts(record, subject)), default=None)
    return subject.text[cut.start : cut.end].strip()[:2000] if cut else ""
