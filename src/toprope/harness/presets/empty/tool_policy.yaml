# Authority over tools. `toprope facts` lists what a condition can test.
unknown_tools: allow
policies: []
detectors: []
