"""Training data, SFT and GuardPO for the guard model."""
