"""Shell syntax, and what a script would do."""
