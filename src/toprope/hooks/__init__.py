"""The hook path: the thin client, live sessions, the resident process and the person's switches."""
