"""Adapters for other people's benchmarks. Tasks, tools and scorers stay theirs, and are imported on first use."""
