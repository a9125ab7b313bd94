"""The `toprope` command."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] and not {"--help", "-h"} & {*sys.argv}:
        # Runs before every tool call, so it skips the command-line libraries.
        from toprope.integrations.hook_client import main as hook

        sys.exit(hook(sys.argv[2:]))

    from toprope.cli.main import cli

    cli(prog_name="toprope")


if __name__ == "__main__":
    main()
