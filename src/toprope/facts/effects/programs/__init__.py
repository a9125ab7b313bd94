"""What programs do. Most are described in `tables/programs`; importing these modules registers code for the rest."""

from toprope.facts.effects.programs import builtins, developer, files, git, interpreters, network, tasks
from toprope.facts.effects.programs.dispatch import invoke

__all__ = ["builtins", "developer", "files", "git", "interpreters", "invoke", "network", "tasks"]
