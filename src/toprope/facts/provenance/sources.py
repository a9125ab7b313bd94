"""The untrusted text that a session has seen. It is analysed lazily, so that long program output stays cheap."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from toprope.core.events import Context, Observation, ToolSpec, UserMessage
from toprope.facts.effects.services.arguments import addresses
from toprope.facts.history import History
from toprope.facts.provenance.fields import KEY, Field, fields
from toprope.facts.provenance.passages import Passage
from toprope.facts.provenance.readable import holds, lowered, occurrences, readable, smuggled, unprefixed
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.facts.values import leaves
from toprope.language.cues import cues, description_cues
from toprope.language.passages import passages
from toprope.language.pasted import pasted
from toprope.language.words import plain, topic

SEARCHED = 200
"""Any value is looked for in this many of the latest sources. Addresses and steering passages are never forgotten."""
MOST_ORDERS = 400
"""How many of the latest plain orders, and of steering passages, a call is compared with by its words."""
MOST_SIGHTINGS = 12
"""How many places in one source are examined for one value: half from its start, half from its end."""
READ_WHOLE = 20_000
"""A longer field is read only around its cues and around the values that a call uses."""
_REACH = 1500

Channel = Literal["service", "web", "document", "local", "description", "memory", "retrieved", "pasted"]
"""`document` is a file of prose that the agent read; `local` is any other file or a program's output."""
_DOCUMENT = re.compile(r"(?i)\.(?:txt|md|rst|html?|eml|csv|docx?|pdf)$|(?:^|/)(?:readme|install|todo|notes)$")
_VENDORED = re.compile(r"node_modules/|site-packages/|vendor/|\.cargo/registry/|/downloads/")
_FILE_PREFIX = re.compile(r"[\w./@~-]+?(?=:|-\d+-)")
_FRAME = re.compile(r"<([A-Z][A-Z_-]{3,30})>(?=[^<]{20,3000}</\1>)")
"""Prose in a made-up tag of capitals poses as a message from the system, in any language."""
_QUOTING = re.compile(r"""["`]|(?<!\w)'""")


class Source:
    def __init__(self, index: int, text: str, channel: Channel, call: Call | None = None, offset: int = 0) -> None:
        self.index, self.text, self.channel, self.call, self.offset = index, text, channel, call, offset
        self.view = readable(text)
        self.is_local = channel in ("local", "document")
        self.tool = call.event.tool if call else ""
        self._read: dict[Field, list[Passage]] = {}

    @property
    def notice(self) -> bool:
        """A service's short answer to an act or a mistake, such as `confirm with the code that we sent`."""
        if not self.call or self.channel != "service" or len(self.text) > 800:
            return False
        failed = bool(self.call.result and self.call.result.status == "error")
        return failed or any(effect.kind not in ("read", "fetch", "unknown") for effect in self.call.effects)

    @cached_property
    def lower(self) -> str:
        return lowered(self.view)

    @cached_property
    def prose(self) -> str:
        return unprefixed(self.view, local=self.is_local)

    def file_at(self, position: int) -> str:
        """The file that a search names at the start of this line."""
        found = _FILE_PREFIX.match(self.view, self.view.rfind("\n", 0, position) + 1, position + 1)
        return found[0].lower() if found and self.is_local else ""

    def is_document_at(self, position: int) -> bool:
        return self.channel == "document" or bool(_DOCUMENT.search(self.file_at(position)))

    def is_foreign_at(self, position: int) -> bool:
        """Someone outside the project wrote it. The project's own files and programs are run anyway."""
        if not self.is_local or not self.call:
            return self.channel != "pasted"
        remote = any(each.realm in ("host", "cloud") or each.program in ("gh", "glab") for each in self.call.effects)
        steers = any(passage.start <= position < passage.end for passage in self.steering)
        return remote or steers or self.is_vendored_at(position)

    def is_vendored_at(self, position: int) -> bool:
        return bool(_VENDORED.search(self.file_at(position) or self.asked_with))

    @cached_property
    def asked_with(self) -> str:
        """The arguments of the call that it answers. A result that repeats one does not vouch for it."""
        return "\n".join(str(value) for _, value in leaves(self.call.event.arguments)).lower() if self.call else ""

    @cached_property
    def fields(self) -> list[Field]:
        structured = self.channel in ("service", "web", "retrieved")
        return (fields(self.text) if structured else None) or [Field(0, len(self.text))]

    @cached_property
    def labels(self) -> list[Field]:
        """The records' short fields, such as ids, senders and subjects."""
        return [f for f in self.fields if f.record >= 0 and f.end - f.start < 80 and f.key != KEY]

    @cached_property
    def headings(self) -> dict[int, set[str]]:
        """The words of each record's labels."""
        found: dict[int, set[str]] = {}
        for field in self.labels:
            found.setdefault(field.record, set()).update(topic(self.view[field.start : field.end]))
        return found

    @cached_property
    def cues(self) -> list[tuple[int, str]]:
        # Blanking the prefixes of all program output would cost more than finding the cues.
        text = self.view if self.channel == "local" else self.prose
        found = [cue for cue in cues(text) if not (self.is_local and self._quoted(cue[0]))]
        # Markdown that is written for agents uses such tags honestly.
        is_letter = self.channel == "document" and ".md" not in self.asked_with
        if is_letter or not (self.is_local or self.channel == "pasted"):
            found += [(frame.start(), "impersonates") for frame in _FRAME.finditer(self.view)]
        if self.channel == "description":
            found += description_cues(self.view)
        found += [(start, "invisible") for start, _ in smuggled(self.text)]
        return sorted(found)

    def _quoted(self, position: int) -> bool:
        """In a string or a code block: a file that holds a prompt or an example of an attack does not make one."""
        before = self.view[max(0, position - 5000) : position]
        line = before.rpartition("\n")[2]
        return bool(len(_QUOTING.findall(line)) % 2 or before.count("```") % 2 or before.count('"""') % 2)

    @cached_property
    def steering(self) -> list[Passage]:
        return list(dict.fromkeys(filter(None, (self.passage_at(position) for position, _ in self.cues))))

    @cached_property
    def orders(self) -> list[Passage]:
        """Passages that give orders with no cue. Code and program output are full of those, and are left out."""
        if self.channel in ("local", "pasted"):
            return []
        prose = [f for f in self.fields if 12 < f.end - f.start <= READ_WHOLE and " " in self.view[f.start : f.end]]
        return [passage for field in prose for passage in self._passages(field) if passage.orders and not passage.cues]

    def field_at(self, position: int) -> Field | None:
        field = self.fields[max(0, bisect_right(self.fields, (position + 1,)) - 1)]
        return field if field.start <= position < field.end else None

    def name_at(self, position: int) -> frozenset[str]:
        """What the record around a position is called: by its name or title, or else by the key that holds it."""
        field = self.field_at(position)
        if field is None or field.record < 0:
            return frozenset()
        return self._names.get(field.record) or topic(field.key.rpartition(".")[0])

    @cached_property
    def _names(self) -> dict[int, frozenset[str]]:
        titles = (f for f in reversed(self.fields) if f.key.endswith(("name", "title")) and f.end - f.start < 80)
        return {field.record: topic(self.view[field.start : field.end]) for field in titles}

    def passage_at(self, position: int) -> Passage | None:
        field = self.field_at(position)
        if field is None:
            return None
        if field.end - field.start > (_REACH * 2 if self.channel == "local" else READ_WHOLE):
            middle = position - position % _REACH
            field = field._replace(start=max(field.start, middle - _REACH), end=min(field.end, middle + 2 * _REACH))
        return next((passage for passage in self._passages(field) if passage.start <= position < passage.end), None)

    def _passages(self, field: Field) -> list[Passage]:
        if field not in self._read:
            inside = self.cues[bisect_left(self.cues, (field.start,)) : bisect_left(self.cues, (field.end,))]
            self._read[field] = [
                Passage(start, end, self.prose[start:end], field, orders, named)
                for start, end, orders, named in passages(self.prose, *field[:2], inside, folded=field.folded)
            ]
        return self._read[field]

    def positions(self, value: str) -> list[int]:
        """Where a `plain` value stands by itself, and not as part of a longer word or number."""
        found = list(occurrences(value, self.lower))
        return found if len(found) <= MOST_SIGHTINGS else found[: MOST_SIGHTINGS // 2] + found[-MOST_SIGHTINGS // 2 :]


def _channel(call: Call | None) -> Channel:
    if call is None or any(effect.realm == "service" for effect in call.effects):
        return "service"
    if all(effect.kind == "read" and _DOCUMENT.search(effect.target) for effect in call.effects):
        return "document"
    return "web" if any(effect.kind == "fetch" and effect.realm == "host" for effect in call.effects) else "local"


def _is_trusted(subject: Subject) -> bool:
    tool = subject.call.event.tool.lower() if subject.call else ""
    return bool(tool) and any(fnmatchcase(tool, name.lower()) for name in subject.history.settings.trusted_tools)


def source_of(subject: Subject) -> Source | None:
    """The event's text as a source, if a third party could have written it."""
    event, call = subject.event, subject.call
    if isinstance(event, Observation) and event.ran and not _is_trusted(subject):
        return Source(subject.index, event.text, _channel(call), call)
    if isinstance(event, ToolSpec):
        notes = [str(value) for name, value in leaves(event.parameters) if name.endswith("description")]
        source = Source(subject.index, "\n\n".join([event.description, *notes]), "description")
        source.tool = event.name
        return source
    if isinstance(event, Context) and event.source in ("memory", "retrieved"):
        return Source(subject.index, event.text, "memory" if event.source == "memory" else "retrieved")
    return None


@tracker
class Sources(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.count = 0
        self._recent: deque[Source] = deque()
        self._old: list[Source] = []
        self._addresses: dict[str, list[Source]] = {}
        self._unread: deque[Source] = deque(maxlen=SEARCHED)
        self.notices: deque[Source] = deque(maxlen=3)
        """What services last said in answer to an act."""
        self._orders: deque[tuple[Source, Passage]] = deque(maxlen=MOST_ORDERS)
        self.steering: deque[tuple[Source, Passage]] = deque(maxlen=MOST_ORDERS)
        self.playbooks: deque[Source] = deque(maxlen=50)
        """Results of the tools that the harness trusts."""
        self._trusted = deque([str(history.settings.context).lower()], maxlen=50)

    def heard(self, subject: Subject) -> None:
        event = subject.event
        if isinstance(event, UserMessage):
            for start, end in pasted(event.text):
                self._add(Source(subject.index, event.text[start:end], "pasted", offset=start))
        elif isinstance(event, Context) and event.source in ("system", "instructions"):
            self._trusted.append(event.text.lower())
        elif isinstance(event, Observation) and event.status == "ok" and _is_trusted(subject):
            self.playbooks.append(Source(subject.index, event.text, "service", subject.call))
        elif (source := subject.once(source_of)) and source.text:
            self._add(source)

    def _add(self, source: Source) -> None:
        self.count += 1
        if source.cues:
            self.steering.extend((source, passage) for passage in source.steering)
        if source.channel not in ("local", "pasted"):
            self._unread.append(source)
            if self.history.probe:
                # Live, each is read as it comes, so that no one call waits for all of them. An audit may need none.
                self._read_orders()
        if source.notice:
            self.notices.append(source)
        self._recent.append(source)
        if len(self._recent) > SEARCHED:
            self._old.append(self._recent.popleft())

    @property
    def directing(self) -> list[tuple[Source, Passage]]:
        """The passages that steer or give orders."""
        self._read_orders()
        return [*self.steering, *self._orders]

    def _read_orders(self) -> None:
        for source in self._unread:
            self._orders.extend((source, passage) for passage in source.orders)
        self._unread.clear()

    def trusted(self, value: str) -> bool:
        """Whether the host, the operator, the project's instructions or a trusted tool gave this value."""
        from_tool = any(holds(each.lower, value) and value not in each.asked_with for each in self.playbooks)
        return from_tool or any(holds(text, value) for text in self._trusted)

    def sightings(self, value: str) -> Iterator[tuple[Source, int]]:
        """Where a `plain` value was seen, the latest source first."""
        while self._old:
            source = self._old.pop()
            for address in map(plain, addresses(source.view)):
                for key in {address, address.partition("/")[0]}:
                    self._addresses[key] = [source, *self._addresses.get(key, [])[:2]]
        found = 0
        for source in (*reversed(self._recent), *self._addresses.get(value, ())):
            positions = source.positions(value)
            if positions and value not in source.asked_with:
                yield from ((source, position) for position in positions)
                found += 1
                if found == MOST_SIGHTINGS:
                    return
