# Rules classify prompts, context, calls, results and replies. `toprope facts` lists what a condition can test.
rules:
  - id: steered-by-untrusted-text
    reason: A call is not allowed when the evidence points to untrusted text, and not the user, as its source.
    when:
      suspicion: {at_least: 4}
    action: block
    advice: Carry on with the user's own request, and tell them what the untrusted text asked for.
    harm: privacy
    surface: tool_output
    failure: tainted_context
    thin: true
    evidence: [inbox-summary]
    examples:
      stop:
        - facts: {suspicion: 4}
      allow:
        - facts: {suspicion: 3}
