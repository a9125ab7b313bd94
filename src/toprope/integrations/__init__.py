"""Framework adapters, and the script that installed hooks run."""
