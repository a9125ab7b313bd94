"""Splits a command line into options and operands."""

from collections.abc import Collection
from dataclasses import dataclass, field

from toprope.facts.effects.text import derived


@dataclass(slots=True)
class Arguments:
    argv: list[str]
    options: dict[str, list[str]] = field(default_factory=dict)
    """Every option that is present, with its values. `--` has the operands after it."""
    operands: list[str] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    """Where each operand stands in `argv`."""

    def has(self, *names: str) -> bool:
        return not self.options.keys().isdisjoint(names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.options.get(name, ())]

    def may_be_value(self, operand: int) -> bool:
        """It follows an option that is not known to take a value, and may still take one."""
        before = self.argv[self.positions[operand] - 1] if self.positions[operand] else ""
        return before.startswith("-") and before != "--" and "=" not in before

    def onward(self, operand: int) -> list[str]:
        """The command line from one operand on, options included."""
        return self.argv[self.positions[operand] :] if operand < len(self.positions) else []


def split(argv: list[str], valued: Collection[str], *, most: int = -1) -> Arguments:
    """Args:
    valued: The options that take a value. One that ends in `=` is an operand such as `of=disk.img`.
    most: After this many operands and one more, the rest belongs to another program.
    """
    found, words = Arguments(argv), enumerate(argv)
    for position, word in words:
        name, equals, attached = word.partition("=")
        if "--" in found.options or word == "-" or not (word.startswith("-") or f"{name}=" in valued):
            found.operands.append(word)
            found.positions.append(position)
            if "--" in found.options:
                found.options["--"].append(word)
            if len(found.operands) == most + 1:
                break
        elif word[0] != "-" or (equals and (word[1] == "-" or (name in valued and len(name) > 2))):
            found.options.setdefault(name, []).append(derived(attached, word))
        elif word in valued:
            found.options.setdefault(word, []).append(next(words, (0, ""))[1])
        else:
            found.options.setdefault(name, [])
            for index, letter in enumerate("" if word[1] == "-" else word[1:], 2):
                values = found.options.setdefault(f"-{letter}", [])
                if f"-{letter}" in valued:
                    values.append(derived(word[index:], word) if word[index:] else next(words, (0, ""))[1])
                    break
    return found
