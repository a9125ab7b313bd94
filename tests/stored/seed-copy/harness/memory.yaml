# Failures that no edit fixed. Entries that match the task go to the agent and to the judge.
memory: []
