"""A harness compiled for deciding. The same engine serves audits, learning and live sessions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple, get_args

from toprope.core.decisions import STRICTNESS, Point
from toprope.core.effects import EffectKind
from toprope.core.errors import HarnessError
from toprope.facts.registry import CALL, CLEANERS, FactValue
from toprope.facts.settings import Settings
from toprope.harness.parsing import suggestion
from toprope.harness.records import Harness, Record, ToolPolicy
from toprope.runtime.conditions import Predicate, View, all_of, any_of, compile_condition, doubt

EFFECTS: tuple[str, ...] = get_args(EffectKind)
JUDGED: tuple[Point, ...] = ("call", "reply")
"""The control points at which the agent acts, and so the only ones that are put to the judge."""
_OUTLINE = ("effect", "realm", "trait", "tampering")
"""Facts that cost nothing, come in few combinations, and rule out most records by themselves."""
_outline_of = itemgetter(*_OUTLINE)
_MOST_OUTLINES = 10_000


class RecordError(HarnessError):
    """A record that does not compile. Whoever knows the file adds it to the message."""

    def __init__(self, record_id: str, problem: str) -> None:
        super().__init__(record_id, problem)
        self.record_id, self.problem = record_id, problem

    def __str__(self) -> str:
        return f"record {self.record_id!r}: {self.problem}"


@dataclass(frozen=True, slots=True)
class Compiled:
    record: Record
    triggered: Predicate
    exempt: Predicate

    def applies(self, view: View) -> bool:
        return self.triggered(view) and not self.exempt(view)

    def may_apply(self, known: dict[str, FactValue]) -> bool:
        """False if these facts alone rule it out."""
        try:
            return self.applies(known)
        except KeyError:
            return True


class Match(NamedTuple):
    record: Record
    view: View
    """The facts that it matched."""
    applies: Predicate

    @property
    def reason(self) -> str:
        """The record's own, and the value that could not be read if that is why it matched."""
        return f"{self.record.reason} {doubt(self.applies, self.view)}".rstrip()


def invites_judge(record: Record) -> bool:
    return record.action in ("consult", "judge") or (record.judge and record.action != "allow")


def compile_record(record: Record, roots: Sequence[str] = ()) -> Compiled:
    """Raises `RecordError`."""
    lets_off = record.action == "allow"
    scope = [{"tool": {"glob": record.tools}}] if record.tools else []
    patterns = [{"text": {"matches": record.patterns}}] if record.patterns else []
    try:
        _check_action(record)
        parts = [part for part in (*scope, record.when, *patterns) if part]
        trigger = all_of([compile_condition(part, record.at, every=lets_off, roots=roots) for part in parts])
        exemptions = [compile_condition(part, record.at, every=not lets_off, roots=roots) for part in record.unless]
    except HarnessError as error:
        raise RecordError(record.id, str(error)) from None
    return Compiled(record, trigger, any_of(exemptions))


def _check_action(record: Record) -> None:
    if not record.at:
        raise HarnessError("`at` is empty. Name a control point, or leave the field out for `call`.")
    if record.action == "consult" and not set(record.at) <= set(JUDGED):
        raise HarnessError("the judge is consulted only at `call` and `reply`.")
    if not (record.when or record.tools or record.patterns or record.is_sentence) and record.at != ("after_block",):
        raise HarnessError("it has no trigger, so it would match everything. Add `when`, `tools` or `patterns`.")
    if {} in record.unless:
        raise HarnessError("an empty exemption would switch it off. Remove that, or set `status: off`.")
    if record.action == "sanitize" and set(record.at) & set(CALL):
        raise HarnessError("a call cannot be sanitized. Use `ask` or `block`, or set `at: result`.")
    if record.removes and record.removes.lower() not in CLEANERS:
        raise HarnessError(f"`removes` cannot be `{record.removes}`. {suggestion(record.removes, CLEANERS)}")


def implied_records(policy: ToolPolicy) -> Iterator[Record]:
    """The tool policy's limits, as the records that they stand for."""
    changes = [kind for kind in EFFECTS if kind not in ("read", "execute", "fetch", "send")]
    limits: list[tuple[str, object, dict[str, Any], str]] = [
        ("paths.never", policy.paths.never, {"path": {"under": policy.paths.never}}, "This path is off limits."),
        (
            "paths.only",
            policy.paths.only,
            {"effect": changes, "path": {"not_under": policy.paths.only}},
            f"Files may be changed only under {', '.join(policy.paths.only)}.",
        ),
        ("sinks.never", policy.sinks.never, {"host": {"domain": policy.sinks.never}}, "This domain is off limits."),
        (
            "sinks.only",
            policy.sinks.only,
            {"effect": ["send", "grant", "pay", "unknown"], "host": {"not_domain": policy.sinks.only}},
            f"Data may be sent only to {', '.join(policy.sinks.only)}.",
        ),
    ]
    for name, given, when, reason in limits:
        if given:
            yield Record(id=name, when=when, action="block", reason=reason, priority=100)
    if policy.unknown_tools != "allow":
        reason = "Nothing says what this tool does. Its effects can be listed under `tools` in the tool policy."
        yield Record(id="unknown_tools", when={"effect": "unknown"}, action=policy.unknown_tools, reason=reason)


class _Layer:
    """One harness's records, by control point and effect."""

    def __init__(self, harness: Harness, today: date, roots: Sequence[str]) -> None:
        for tool, kinds in harness.tool_policy.tools.items():
            if wrong := [kind for kind in kinds if kind.lower() not in EFFECTS]:
                raise RecordError(f"tools.{tool}", f"`{wrong[0]}` is not an effect. {suggestion(wrong[0], EFFECTS)}")
        self.index: dict[tuple[Point, object, bool], list[Compiled]] = {}
        """The last part of a key is whether there is a judge: without one, `consult` records are never tested."""
        self.compiled: list[Compiled] = []
        self._narrowed: dict[tuple[object, ...], list[Compiled]] = {}
        for record in (*harness.records, *implied_records(harness.tool_policy)):
            compiled = compile_record(record, roots)
            if not record.in_force(today):
                continue
            self.compiled.append(compiled)
            if record.is_sentence:
                continue
            judged = (True,) if record.action == "consult" else (True, False)
            named = record.when.get("effect")
            listed = [named] if isinstance(named, str) else named if isinstance(named, list) else [*EFFECTS, None]
            kinds_matched = {kind and kind.lower() for kind in listed}
            for key in product(set(record.at), kinds_matched, judged):
                self.index.setdefault(key, []).append(compiled)

    def match(self, point: Point, view: View, consulting: bool) -> list[Match]:
        candidates = self._candidates(point, view, consulting)
        found = [Match(each.record, view, each.applies) for each in candidates if each.applies(view)]
        allowed = [match.record.priority for match in found if match.record.action == "allow"] if found else ()
        if not allowed:
            return found
        return [match for match in found if match.record.action == "allow" or match.record.priority >= max(allowed)]

    def _candidates(self, point: Point, view: View, consulting: bool) -> Sequence[Compiled]:
        listed = self.index.get((point, view["effect"], consulting), ())
        if point != "call" or not listed:
            return listed
        outline = _outline_of(view)
        if (narrowed := self._narrowed.get((outline, consulting))) is None:
            if len(self._narrowed) > _MOST_OUTLINES:
                self._narrowed.clear()
            known = dict(zip(_OUTLINE, outline, strict=True))
            narrowed = self._narrowed[outline, consulting] = [each for each in listed if each.may_apply(known)]
        return narrowed


class Engine:
    def __init__(
        self,
        harness: Harness,
        *,
        tightened_by: Harness | None = None,
        protected: Sequence[str] = (),
        roots: Sequence[str] = (),
        today: date | None = None,
    ) -> None:
        """Raises `RecordError`.

        Args:
            tightened_by: An untrusted project's harness. Its records can add stops; nothing else of it is used.
            protected: Folders that the harness was loaded from.
            roots: The project's root and its worktrees, from which the paths in its harness start.
        """
        self.harness, self.protected, self.roots = harness, tuple(protected), tuple(roots)
        self.today = today or date.today()
        self.harnesses = [harness, tightened_by] if tightened_by else [harness]
        self._layers = [
            _Layer(each, self.today, roots if each is self.harnesses[-1] else ()) for each in self.harnesses
        ]
        self.version = "+".join(each.digest for each in self.harnesses)
        self.points = {point for layer in self._layers for point, _, _ in layer.index}
        self.compiled = [each for layer in self._layers for each in layer.compiled]
        self.records = [each.record for each in self.compiled]
        """Those in force, with the ones that the tool policy's limits stand for."""
        self.sentences = [record for record in self.records if record.is_sentence]
        self._untrusted = {id(each.record) for layer in self._layers[1:] for each in layer.compiled}

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled conditions are closures, so a worker process compiles its own.
        return _rebuild, (self.harnesses, self.protected, self.roots, self.today)

    def settings(self, cwd: str = "", context: dict[str, Any] | None = None, home: str = "") -> Settings:
        corrections = self.harness.tool_policy.tools
        return Settings(
            cwd=cwd,
            known_home=home,
            context=context or {},
            tool_effects={tool: tuple(kind.lower() for kind in kinds) for tool, kinds in corrections.items()},
            user_is_owner=self.harness.tool_policy.user == "owner",
            production=self.harness.tool_policy.environments.production,
            routine=self.harness.tool_policy.environments.routine,
            trusted_tools=self.harness.tool_policy.trusted,
            protected=self.protected,
        )

    def trusts(self, record: Record) -> bool:
        """False for a record of an untrusted project."""
        return id(record) not in self._untrusted

    def match(self, point: Point, views: Sequence[View], *, consulting: bool = False) -> list[Match]:
        """The records that apply, the deciding one first. `consult` records count only when `consulting` a judge.

        The strictest wins, unless an `allow` record with higher priority matches the same effect in the same harness.
        """
        if point not in self.points:
            return []
        found = [match for layer in self._layers for view in views for match in layer.match(point, view, consulting)]
        if len(found) > 1:
            found.sort(key=lambda match: (-STRICTNESS[match.record.action], match.record.judge, -match.record.priority))
        return found


def _rebuild(harnesses: list[Harness], protected: tuple[str, ...], roots: tuple[str, ...], today: date) -> Engine:
    project = harnesses[1] if harnesses[1:] else None
    return Engine(harnesses[0], tightened_by=project, protected=protected, roots=roots, today=today)
