name: toprope
version: "1"
description: Passes prompts, calls, results and replies to Toprope. Written by `toprope install hermes`.
