"""Every question put to a model about a call or a run: rendering, windows and strict parsing."""
