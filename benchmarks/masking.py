"""How much of real coding sessions masking changes, and how fast. Run: python -m benchmarks.masking LOGS"""

import sys
import time
from pathlib import Path

from toprope.core.events import ToolCall, ToolSpec
from toprope.core.runs import Recording
from toprope.core.secrets import KnownSecrets
from toprope.facts.values import leaves
from toprope.logs.reading import read


def main() -> None:
    characters, seconds, masked = 0, 0.0, []
    runs = [item.run for item in read(map(Path, sys.argv[1:])) if isinstance(item, Recording)]
    for run in runs:
        texts = [event.text for event in run.events if not isinstance(event, ToolCall | ToolSpec)]
        calls = (event for event in run.events if isinstance(event, ToolCall))
        texts += [str(value) for call in calls for _, value in leaves(call.arguments)]
        start = time.process_time()
        known = KnownSecrets.of(run.events)
        masked += [text[first:last] for text in texts for first, last in known.find(text)]
        seconds += time.process_time() - start
        characters += sum(map(len, texts))
    print(f"{len(runs)} runs, {characters:,} characters, {seconds:.1f} s of processor time")
    print(f"{len(set(masked))} values masked in {len(masked)} places")


if __name__ == "__main__":
    main()
