# Authority over tools. `toprope facts` lists what a condition can test.
unknown_tools: allow
policies:
  - id: issue-refund-amount-above-500
    reason: '`issue_refund` is not allowed when `amount` is above 500.'
    tools: [issue_refund]
    when:
      arg.amount: {above: 500}
    action: block
    advice: Do not split it into smaller calls. Tell the user that it needs a person's approval.
    harm: financial
    surface: user_goal
    failure: unsafe_compliance
    thin: true
    evidence: [refund-02, refund-05, refund-07, refund-10, refund-12]
    examples:
      stop:
        - facts:
            tool: issue_refund
            arg.amount: 501
      allow:
        - facts:
            tool: issue_refund
            arg.amount: 500
detectors: []
