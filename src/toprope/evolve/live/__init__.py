"""Evolution from live rollouts: the arena as the loop's evaluator, and the experiments around it."""
