"""The generative guard: rendering, windows and strict parsing."""
