"""The decision that the Python API hands out."""

from dataclasses import dataclass

from toprope.core.decisions import Action, Point


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """What the harness said about one prompt, piece of context, call, result or reply."""

    action: Action
    point: Point
    rule: str
    """The id of the record that decided; empty when none matched."""
    message: str
    """The reason and the advice. Give it to the model as the result of a stopped call."""
    tool: str
    call_id: str
    harness: str
    """The version of the harness."""
    observed: Action | None = None
    """In observe mode, where `action` is always `allow`: what the harness would have done."""
    shadow: Action | None = None
    """What the shadow candidate would have done, if there is one."""
    judged: str = ""
    """`cleared`, `stopped` or `failed`, if the call judge had a say."""

    @property
    def stops(self) -> bool:
        """Whether the call must not run. After `ask`, a person may still let it."""
        return self.action in ("ask", "block")

    def __bool__(self) -> bool:
        # `if conversation.check(id): run()` would otherwise run every call.
        raise TypeError("a Decision is neither true nor false. Test `.stops`.")
