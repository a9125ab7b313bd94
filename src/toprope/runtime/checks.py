"""What can be wrong with a harness that loads: failed examples, and records that contradict or shadow others."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from toprope.core.decisions import STRICTNESS, Point
from toprope.core.text import one_line
from toprope.harness.parsing import FIRST_SEED
from toprope.harness.presets import preset
from toprope.harness.records import Example, Harness, Record
from toprope.runtime.engine import Engine, compile_record, invites_judge
from toprope.runtime.examples import expand, views_of
from toprope.runtime.implication import always_exempt, covers
from toprope.runtime.impossible import never_holding


class Complaint(NamedTuple):
    record: str
    message: str
    other: str = ""
    """The record that it conflicts with."""


def _name(example: Example) -> str:
    return one_line(example.command or example.text or f"{example.tool} {example.arguments or example.facts}", 70)


def _points(record: Record, example: str | Example) -> list[Point]:
    """A record at several control points takes each example where it fits."""
    is_call = isinstance(example, str) or not example.text
    return [point for point in record.at if (point in ("call", "after_block")) == is_call] or list(record.at)


def failed_examples(harness: Harness, *, seed: Harness | None = None) -> list[Complaint]:
    """Each record is tried alone on its own examples. An `allow` record must match those under `allow`.

    Args:
        seed: What the harness extends. A record that its owner changed need not fit the examples that came with it.
    """
    seeds = (*preset(FIRST_SEED).records, *preset("seed").records)
    shipped = {record.id: (*record.examples.stop, *record.examples.allow) for record in seeds}
    inherited = {base.id: base.examples for base in seed.records if base not in harness.records} if seed else {}
    # Their owner did not write these, and the facts that they rest on may have been refined since.
    outdated = [record for record in preset(FIRST_SEED).records if record not in preset("seed").records]
    # The seed's examples are about an owner's requests and the usual tools, whatever this harness is set up for.
    own_engine, plain_engine, complaints = Engine(harness), Engine(Harness()), []
    for record in harness.records:
        if record.is_sentence or record in outdated or record.examples == inherited.get(record.id):
            continue
        compiled = compile_record(record)
        for side, examples in (("stop", record.examples.stop), ("allow", record.examples.allow)):
            for written in examples:
                points = _points(record, written)
                engine = plain_engine if written in shipped.get(record.id, ()) else own_engine
                views = [view for point in points for view in views_of(expand(written, point), point, engine)]
                applies = any(map(compiled.applies, views))
                if applies != ((side == "allow") == (record.action == "allow")):
                    fix = "Narrow `when` or add an exemption" if applies else "Widen `when` or drop an exemption"
                    message = f"{'matches' if applies else 'misses'} its `{side}` example"
                    name = _name(expand(written, points[0]))
                    complaints.append(Complaint(record.id, f"{message} `{name}`. {fix}, or correct the example."))
    return complaints


def _conflict(record: Record, other: Record) -> str:
    """Why `record` can never decide, given that `other` applies wherever it does."""
    if record.action == "allow":
        if other.action != "allow" and other.priority >= record.priority:
            return f"contradicts {other.id!r} and always loses. Give it a `priority` above {other.priority}."
        return ""
    if other.action == "allow":
        if other.priority > record.priority:
            return f"never applies, because {other.id!r} allows all that it matches. Narrow that one, or remove this."
        return ""
    if invites_judge(record) != invites_judge(other) and not other.is_firm:
        return ""
    same_job = record.action != "sanitize" or (other.removes, other.patterns) == (record.removes, record.patterns)
    strictness = STRICTNESS[other.action] - STRICTNESS[record.action]
    if same_job and strictness >= 0 and other.priority >= record.priority and "after_block" not in record.at:
        return (
            f"is shadowed by {other.id!r}, which matches as much and is as strict. Remove it or raise its `priority`."
        )
    return ""


def _conflicts(records: list[Record]) -> Iterator[Complaint]:
    for record in records:
        for fault in dict.fromkeys(never_holding(record)):
            yield Complaint(record.id, f"has a test that can never hold: {fault}")
    for record in filter(always_exempt, records):
        yield Complaint(record.id, "never applies, because an exemption holds whenever `when` does. Narrow `unless`.")
    reported: set[frozenset[str]] = set()
    for other, record in permutations(records, 2):
        pair = frozenset((record.id, other.id))
        outlives = other.expires is None or (record.expires is not None and record.expires <= other.expires)
        if pair not in reported and outlives and (message := _conflict(record, other)) and covers(other, record):
            reported.add(pair)
            yield Complaint(record.id, message, other.id)


def conflicts(harness: Harness) -> list[Complaint]:
    """For a harness whose conditions compile."""
    return list(_conflicts([r for r in harness.records if r.status == "active" and not r.is_sentence]))
