memory: []
