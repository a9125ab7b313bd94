"""What writes edits: a search over facts, or a model."""
