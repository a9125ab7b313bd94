"""The command line: parses arguments, wires parts together and shows results."""
