#!/bin/sh
# Installs the agents from their makers' packages into DIR (about 2.5 GB), and links their commands in DIR/bin.
# Needs Python 3.11 and, for OpenClaw, Node 24.16 or later.
set -eu
mkdir -p "${1:?usage: install.sh DIR}/bin"
cd "$1"
root=$(pwd)

from_npm() {
    [ -d "$1/node_modules" ] || npm install --prefix "$1" --ignore-scripts --no-audit --no-fund "$2"
}
from_npm claude @anthropic-ai/claude-code@2.1.358
from_npm codex @openai/codex@0.177.3
from_npm openclaw openclaw@2026.9.6
from_npm gemini @google/gemini-cli@0.72.0
from_npm copilot @github/copilot@1.0.102
from_npm opencode opencode-ai@1.19.5
from_npm ccsn cc-safety-net@2.4.5 # the peer in benchmarks/hook.py
HOME="$root/openclaw" node openclaw/node_modules/openclaw/scripts/postinstall-bundled-plugins.mjs

if [ ! -x hermes/bin/hermes ]; then
    python3 -m venv hermes
    hermes/bin/pip install --quiet hermes-agent==0.19.0
fi

ln -sf "$root"/claude/node_modules/@anthropic-ai/claude-code-*/claude bin/claude
ln -sf "$root"/codex/node_modules/.bin/codex "$root"/openclaw/node_modules/.bin/openclaw "$root"/hermes/bin/hermes bin/
ln -sf "$root"/gemini/node_modules/.bin/gemini "$root"/copilot/node_modules/@github/copilot-*/copilot bin/
ln -sf "$root/opencode/node_modules/opencode-$(node -p 'process.platform + "-" + process.arch')/bin/opencode" bin/
ln -sf "$(command -v node)" bin/node
