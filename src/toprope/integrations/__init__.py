"""Framework adapters, the script that installed hooks run, and import paths kept from 0.1."""
