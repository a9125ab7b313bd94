"""Claude Code: hooks are commands listed in its settings."""
