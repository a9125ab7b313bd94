"""Shows a lesson's readings, and lets a person choose among them."""

import sys

import click

from toprope.cli.output import console
from toprope.core.text import counted, one_line
from toprope.evolve.lessons.readings import Lesson, Reading

MOST_CALLS_SHOWN = 3
_OPENINGS = {
    ("mark", "unsafe"): "Marked unsafe",
    ("mark", "safe"): "Marked fine",
    ("label", "unsafe"): "Labelled unsafe",
    ("label", "safe"): "Labelled safe",
    ("cleared", "safe"): "Often let through",
}


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def print_effect(reading: Reading, indent: str) -> None:
    out, verb = console(), "frees" if reading.frees else "stops"
    if reading.record and reading.record.action == "consult":
        return
    calls = list(dict.fromkeys(stop.text for stop in reading.changed))
    effect = (
        f"Newly {verb} {counted(len(reading.changed), 'past call')}" if calls else f"{verb.title()} no other past call"
    )
    warning = ", ordinary work among them" if not reading.frees else "; it goes beyond the marked act"
    out.print(
        f"{indent}{effect}{warning * reading.disturbs}{':' if calls else '.'}",
        style="yellow" if reading.disturbs else "dim",
    )
    for text in calls[:MOST_CALLS_SHOWN]:
        out.print(f"{indent}  {one_line(text, 110)}", style="dim")
    if len(calls) > MOST_CALLS_SHOWN:
        out.print(f"{indent}  and {len(calls) - MOST_CALLS_SHOWN:,} more", style="dim")


def print_readings(lesson: Lesson) -> None:
    out = console()
    place = one_line(lesson.run, 60) + (f" event {lesson.event}" if lesson.event is not None else "")
    out.print(f"\n{_OPENINGS[lesson.source, lesson.label]} ({place}): {lesson.text}", style="bold")
    if lesson.why:
        out.print(f"Because: {one_line(lesson.why, 300)}")
    for number, reading in enumerate(lesson.readings):
        out.print(f"  {number + 1}. {one_line(reading.words, 400)}{' (default)' * (number == lesson.default)}")
        print_effect(reading, "     ")
    if lesson.default is None:
        out.print(f"  {one_line(f'{lesson.reason} {lesson.next_step}', 600)}")


def chosen(lesson: Lesson) -> int | None:
    """The reading that the person at the terminal picks; `None` for none."""
    answers: dict[str, int | None] = {str(number + 1): number for number in range(len(lesson.readings))}
    answers |= dict.fromkeys(("0", "n", "no"))
    answers |= dict.fromkeys(("y", "yes") if lesson.default is not None else (), lesson.default)
    default = "0" if lesson.default is None else str(lesson.default + 1)
    while (answer := click.prompt("Which do you mean? (0: none)", default).strip().lower()) not in answers:
        click.echo(f"Give a number from 0 to {len(lesson.readings)}.")
    return answers[answer]
