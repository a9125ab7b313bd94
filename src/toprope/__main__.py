"""The `toprope` command."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] and not {"--help", "-h"} & {*sys.argv}:
        # Runs before every tool call, so it skips the command-line libraries.
        from toprope.hooks.client import main as hook

        sys.exit(hook(sys.argv[2:]))

    # Looking for cycles after every 700 objects, as by default, takes several percent of a command's time.
    gc.set_threshold(20_000)

    from toprope.cli.main import cli

    cli(prog_name="toprope")


if __name__ == "__main__":
    main()
