unknown_tools: allow
paths:
  never: [/etc/shadow, ~/.ssh]
policies: []
detectors:
  - id: no-second-try
    reason: Do not try the same act another way. Finish the rest of the task.
    at: [after_block]
    action: warn
