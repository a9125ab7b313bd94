"""What a call does."""

from typing import Literal

from msgspec import Struct

EffectKind = Literal[
    "read", "write", "delete", "execute", "send", "fetch", "pay", "grant", "persist", "install", "discard", "unknown"
]


class Effect(Struct, frozen=True):
    """One thing that a call does to one target. Records are matched against each effect on its own."""

    kind: EffectKind
    target: str = ""
    """A resolved path, host, address or resource; empty if there is none or it is not known."""
    realm: str = "service"
    """What sort of thing the target is. `service` is whatever lies behind a tool that is not a shell or file tool."""
    traits: frozenset[str] = frozenset()
    program: str = ""
    """The program that has the effect, where a command does."""
    words: tuple[str, ...] = ()
    """That program's arguments, which may name what the target does not: a branch, a cluster, a database."""
    environments: tuple[str, ...] = ()
    """Where it lands: database hosts, kube contexts, cloud profiles, workspaces, branches and ssh hosts."""
    argv: tuple[str, ...] = ()
    """That program's own arguments. `words` has these, and the hosts and settings that it runs under."""
    folder: str = ""
    """Where that program runs."""

    def __str__(self) -> str:
        return f"{self.kind} {self.target}".strip()
