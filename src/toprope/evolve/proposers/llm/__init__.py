"""A model as the loop's proposer and as part of its validity check."""
