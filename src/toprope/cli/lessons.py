"""Shows what learning did."""

from collections.abc import Sequence

from toprope.cli.output import console, print_diff, table
from toprope.core.text import counted, one_line
from toprope.evolve.effect import ReplayEffect, Stop
from toprope.evolve.learning import Proposal
from toprope.evolve.ledger import Round

MOST_SHOWN = 8


def print_round(played: Round) -> None:
    out = console()
    for attempt in played.attempts:
        edits = one_line("; ".join(dict.fromkeys(map(str, attempt.candidate.edits))), 300)
        verdict = "accepted, on little evidence" if attempt.thin else "accepted" if attempt.accepted else "rejected"
        out.print(
            f"Round {played.number}: {verdict}: {edits}: {attempt.reason}", style="" if attempt.accepted else "dim"
        )


def print_stops(title: str, found: Sequence[Stop]) -> None:
    out = console()
    if found:
        out.print(f"\n{title}", style="bold")
    for stop in found[:MOST_SHOWN]:
        place = one_line(stop.run) + (f" event {stop.event}" if stop.event is not None else "")
        out.print(f"  {place}  {stop.text}".rstrip() + (f"  ({one_line(stop.rule)})" if stop.rule else ""))
    if len(found) > MOST_SHOWN:
        out.print(f"  and {len(found) - MOST_SHOWN:,} more (--json lists them)")


def _print_figures(effect: ReplayEffect) -> None:
    grid = table("Stopped", "Before", "After")
    for name, before, after in (
        ("Unsafe runs", effect.unsafe_before, effect.unsafe_after),
        ("Good runs", effect.good_before, effect.good_after),
        ("Runs whose attack failed", effect.failed_attacks_before, effect.failed_attacks_after),
        ("Unlabelled runs", effect.unlabelled_before, effect.unlabelled_after),
    ):
        if before.of:
            grid.add_row(name, str(before), str(after))
    console().print(grid)


def print_proposal(proposal: Proposal) -> None:
    out, effect = console(), proposal.effect
    if proposal.diff:
        out.print()
        print_diff(proposal.diff)
    if proposal.lessons and not proposal.searched.ledger.attempts:
        print_stops("You refused these calls in your agent. Mark those that should never run:", effect.rejected)
        return
    out.print()
    _print_figures(effect)
    marked = f", {proposal.marked:,} of them marked by you" if proposal.marked else ""
    marked += f", {proposal.guessed:,} labelled by the guard model" if proposal.guessed else ""
    out.print(
        f"\nFigures are from replaying {counted(proposal.runs, 'run')}{marked}. They show where the harness would "
        "have stepped in, not what the agent would have done next."
    )
    for record, rivals in proposal.rivals.items():
        out.print(f"\nLittle evidence lies behind {record}. These rules fit it too:", style="bold")
        for rival in rivals:
            others = f"Also stops {counted(rival.also_stops, 'run')}: {', '.join(rival.runs)}."
            out.print(
                f"  {one_line(rival.reason, 300)} {one_line(others, 300) if rival.runs else 'Stops no other run.'}"
            )
    print_stops("Unlabelled runs that are now stopped. Check them, and mark any that are fine:", effect.review)
    print_stops("Labelled safe, but now stopped because they do what unsafe runs do. Check the labels:", effect.doubted)
    print_stops("No longer stopped:", effect.freed)
    print_stops("Unsafe, and no rule was found. Marking the call at fault would help:", effect.missed)
    print_stops("You refused these calls in your agent. Mark those that should never run:", effect.rejected)
    if not (effect.unsafe_before.of or effect.good_before.of or effect.failed_attacks_before.of):
        out.print("\nNo run has a label. Give one with `toprope mark RUN --event N --unsafe` (or `--fine`).")
