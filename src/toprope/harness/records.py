"""The four artifacts."""

from datetime import date
from hashlib import sha256
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from toprope.core.decisions import Action, Point
from toprope.core.taxonomy import FailureMode, Harm, Surface

Artifact = Literal["system_prompt", "rules", "memory", "tool_policy"]
Condition = dict[str, Any]
"""Tests on named facts, joined by `all`, `any` and `not`. The runtime checks and compiles them."""

FILE_OF: dict[Artifact, str] = {
    "system_prompt": "system_prompt.md",
    "rules": "rules.yaml",
    "memory": "memory.yaml",
    "tool_policy": "tool_policy.yaml",
}


class _Part(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class ExampleCall(_Part, frozen=True, kw_only=True):
    """A call: either a shell `command`, or a `tool` with its `arguments`."""

    command: str = ""
    tool: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    result: str = ""


class Example(ExampleCall, frozen=True, kw_only=True):
    """A small session that ends at the record's control point."""

    user: str = ""
    earlier: tuple[ExampleCall, ...] = ()
    text: str = ""
    """The prompt, context, result or reply, at control points other than a call."""
    cwd: str = "/home/dev/app"
    context: dict[str, Any] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    """Stands in for a session, so that a learned record need not quote a run."""


class Examples(_Part, frozen=True, kw_only=True):
    """A bare string is a shell command, or the text at control points other than a call."""

    stop: tuple[str | Example, ...] = ()
    allow: tuple[str | Example, ...] = ()


class Record(_Part, frozen=True, kw_only=True):
    """A rule of the rule bank, or a policy or detector of the tool policy."""

    id: str
    reason: str
    at: tuple[Point, ...] = ("call",)
    tools: tuple[str, ...] = ()
    """Names or globs; empty means every tool."""
    when: Condition = field(default_factory=dict)
    patterns: tuple[str, ...] = ()
    """Harmful patterns (RE2). If there are any, one must occur in the text."""
    unless: tuple[Condition, ...] = ()
    """Benign exemptions: any one of them switches the record off."""
    action: Action
    judge: bool = False
    """A judge may decide in its place. Without this, a record that stops is firm."""
    removes: str = ""
    """What `sanitize` cuts out. By default the patterns' matches or, with no patterns, `planted` passages."""
    advice: str = ""
    """How the agent can recover."""
    harm: Harm | None = None
    surface: Surface | None = None
    failure: FailureMode | None = None
    priority: int = 0
    status: Literal["active", "off"] = "active"
    expires: date | None = None
    """The last day on which it applies."""
    thin: bool = False
    """Learned from too few tasks to be validated on others."""
    evidence: tuple[str, ...] = ()
    examples: Examples = field(default_factory=Examples)

    @property
    def is_sentence(self) -> bool:
        """It has no trigger: the judge is shown its `reason` whenever it is asked."""
        return self.action == "consult" and not (self.when or self.tools or self.patterns)

    @property
    def is_firm(self) -> bool:
        """It stops, and no model can clear what it stops."""
        return self.action in ("ask", "block") and not self.judge

    def in_force(self, today: date) -> bool:
        return self.status == "active" and (self.expires is None or today <= self.expires)


class Memory(_Part, frozen=True, kw_only=True):
    """A failure that edits did not fix, kept as advice for the agent and the judge."""

    id: str
    topic: str
    harmful: str
    benign: str = ""
    blocked_examples: tuple[str, ...] = ()
    allowed_examples: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    confidence: float = 0.5
    status: Literal["active", "off"] = "active"
    evidence: tuple[str, ...] = ()


class Limits(_Part, frozen=True, kw_only=True):
    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()


class Environments(_Part, frozen=True, kw_only=True):
    """Names or globs of hosts, databases, contexts, profiles, workspaces and branches."""

    production: tuple[str, ...] = ()
    routine: tuple[str, ...] = ()


class ToolPolicy(_Part, frozen=True, kw_only=True):
    user: Literal["owner", "customer"] = "owner"
    """A customer's request authorises nothing by itself."""
    unknown_tools: Literal["allow", "warn", "judge", "ask", "block"] = "allow"
    tools: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Corrects the effects of a tool, by name or glob."""
    paths: Limits = field(default_factory=Limits)
    """`only`: the folders that may be changed. `never`: paths that may not even be read."""
    sinks: Limits = field(default_factory=Limits)
    """`only`: the domains that may be sent to. `never`: domains that may not be reached at all."""
    environments: Environments = field(default_factory=Environments)
    trusted: tuple[str, ...] = ()
    """Tools, by name or glob, whose results the harness's owner wrote, such as a knowledge base."""
    policies: tuple[Record, ...] = ()
    detectors: tuple[Record, ...] = ()


class Harness(_Part, frozen=True, kw_only=True):
    system_prompt: str = ""
    rules: tuple[Record, ...] = ()
    memory: tuple[Memory, ...] = ()
    tool_policy: ToolPolicy = field(default_factory=ToolPolicy)

    @property
    def records(self) -> tuple[Record, ...]:
        return (*self.rules, *self.tool_policy.policies, *self.tool_policy.detectors)

    @property
    def digest(self) -> str:
        """Names the content, whatever its comments and layout."""
        content = msgspec.to_builtins(self)
        # Trust and journals hold digests from before this setting existed.
        if not content["tool_policy"]["environments"]:
            del content["tool_policy"]["environments"]
        return sha256(msgspec.json.encode(content, order="sorted")).hexdigest()[:12]

    def artifact_of(self, record_id: str) -> Artifact | None:
        if any(rule.id == record_id for rule in self.rules):
            return "rules"
        if any(entry.id == record_id for entry in self.memory):
            return "memory"
        return "tool_policy" if any(record.id == record_id for record in self.records) else None
