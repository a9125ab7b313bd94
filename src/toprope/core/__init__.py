"""Events, runs, decisions and errors: the words that every other package shares."""
