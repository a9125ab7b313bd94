"""The learning loop: diagnose, route, propose, validate, gate."""
