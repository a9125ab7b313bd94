"""OpenClaw: a JavaScript plugin passes its events to the hook."""
