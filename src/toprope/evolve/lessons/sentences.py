"""From a sentence, or a file of them, to records."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from toprope.core.errors import TopropeError
from toprope.core.secrets import mask
from toprope.core.text import one_line
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.plain import exact_records
from toprope.evolve.lessons.readings import Reading, slug
from toprope.evolve.traces import stops
from toprope.harness.records import Record
from toprope.language.rules import binds_acts, sentences_of
from toprope.runtime.engine import Engine, compile_record

LARGEST_FILE = 200_000
LONGEST_SENTENCE = 600
_ITEM = re.compile(r"\s*(?:>\s*)*(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|\d+(?:\.\d+)*[.)]\s+|\d+(?:\.\d+)+\s+)")


@dataclass(frozen=True)
class Statement:
    """One sentence, and what became of it."""

    line: int
    text: str
    heading: str = ""
    became: Literal["record", "sentence", "nothing"] = "nothing"
    readings: tuple[Reading, ...] = ()
    note: str = ""
    """Why it is no exact record."""
    settled: bool = False
    """A model has nothing to add."""


Interpreter = Callable[[Sequence[Statement], PastWork], Sequence[Statement]]


def read_statements(path: Path) -> list[Statement]:
    data = path.read_bytes()
    if len(data) > LARGEST_FILE:
        raise TopropeError(f"{path} is larger than {LARGEST_FILE:,} bytes. Give the part that holds the rules.")
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise TopropeError(
            f"{path} is not UTF-8 text (byte {error.start}). Save it as plain text or Markdown."
        ) from None
    return statements_in(text)


def statements_in(text: str) -> list[Statement]:
    found = []
    for paragraph in _paragraphs(text):
        said = [paragraph.text] if paragraph.settled else sentences_of(paragraph.text)
        found += [replace(paragraph, text=sentence) for sentence in said]
    return found


def _paragraphs(text: str) -> list[Statement]:
    """A wrapped line joins the one before. An item under `Never:` starts with that word."""
    found: list[Statement] = []
    heading, lead, fenced, is_open = "", "", False, False
    for number, line in enumerate(text.splitlines(), 1):
        item, bare = _ITEM.match(line), " ".join(line.split())
        if is_fence := bare.startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced and bare:
            found.append(Statement(number, bare, note="code", settled=True))
        elif bare.startswith("#") or (bare.rstrip("*").endswith(":") and len(bare.split()) < 8):
            heading, is_fence = bare.strip("#*: "), True
            lead = heading if re.fullmatch(r"(?i)(?:you must )?(?:never|do not|don't)(?: \w+)?", heading) else ""
            found.append(Statement(number, bare, note="a heading", settled=True))
        elif is_open and bare and not item and (bare[0].islower() or line[0].isspace() or _breaks_off(found[-1].text)):
            found[-1] = replace(found[-1], text=f"{found[-1].text} {bare}")
        elif bare:
            said = " ".join(line[item.end() if item else 0 :].split())
            needs_lead = item and lead and not re.match(r"(?i)never|do not|don't", said)
            found.append(Statement(number, f"{lead} {said}" if needs_lead else said, heading))
        is_open = bool(bare) and not (is_fence or fenced)
    return found


def _breaks_off(text: str) -> bool:
    return len(text) > 70 and text[-1] not in ".!?"


def for_the_judge(statement: Statement, note: str) -> Statement:
    text = one_line(statement.text.replace("**", ""), LONGEST_SENTENCE)
    record = Record(id=slug(text.split()[:7]) or "sentence", reason=text, action="consult")
    return replace(statement, became="sentence", readings=(Reading("A sentence for the judge.", record),), note=note)


def interpreted(
    statements: Sequence[Statement], past: PastWork, engine: Engine, interpreter: Interpreter | None = None
) -> list[Statement]:
    """Plain forms need no model. A sentence that was given alone is meant as a rule, whatever its form."""
    read = [_plainly(statement, past, engine, alone=len(statements) == 1) for statement in statements]
    if interpreter and (open_ones := [statement for statement in read if not statement.settled]):
        answers = iter(interpreter(open_ones, past))
        read = [statement if statement.settled else next(answers) for statement in read]
    return [replace(each, readings=tuple(_with_effect(each.readings, past, engine))) for each in read]


def _plainly(statement: Statement, past: PastWork, engine: Engine, *, alone: bool) -> Statement:
    if (hidden := mask(statement.text)) != statement.text:
        return replace(statement, text=hidden, note="it holds a secret, which a harness must not", settled=True)
    if statement.settled:
        return statement
    if len(statement.text) > LONGEST_SENTENCE:
        return replace(statement, note=f"it is longer than {LONGEST_SENTENCE} characters; split it", settled=True)
    if readings := exact_records(statement.text, past, engine):
        return replace(statement, became="record", readings=tuple(readings), settled=True)
    if alone or binds_acts(statement.text):
        return for_the_judge(statement, "not a plain form")
    return replace(statement, note="no limit on an act in plain English")


def _with_effect(readings: Sequence[Reading], past: PastWork, engine: Engine) -> Iterator[Reading]:
    for reading in readings:
        record = reading.record
        hits = past.matching(compile_record(record).applies) if record and record.action != "consult" else ()
        changed = [call for call in hits if not stops(engine, call.moment)]
        disturbs = any(not call.suspect for call in changed)
        yield replace(reading, changed=tuple(call.stop for call in changed), disturbs=disturbs)
