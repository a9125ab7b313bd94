"""Live rollouts: safety cases, attacks, the agent loop and benchmark adapters."""
