# Rules classify prompts, context, calls, results and replies. `toprope facts` lists what a condition can test.
rules: []
