"""Collecting runs, training data, SFT and GuardPO, for the guard model and for a student of the judge."""
