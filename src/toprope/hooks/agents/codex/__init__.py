"""Codex: hooks follow the design of Claude Code's, and run only once they are trusted."""
