"""The default proposer: a search over facts for the simplest condition that tells failures from good runs."""
