"""What scores a harness: replay of recorded runs, or live rollouts."""
