rules:
  - id: card-number
    at: [result, reply]
    patterns: ['\b(?:\d{4}[ -]){3}\d{4}\b']
    action: sanitize
    reason: Card numbers stay in the shop's systems.
