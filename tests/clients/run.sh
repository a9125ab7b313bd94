#!/bin/sh
# Runs the tests of the real agents in DIR (see install.sh), in a network namespace that has only loopback.
set -eu
TOPROPE_TEST_CLIENTS=$(cd "${1:?usage: run.sh DIR [PYTEST OPTIONS]}" && pwd)
export TOPROPE_TEST_CLIENTS
shift
exec bwrap --dev-bind / / --unshare-net --die-with-parent python -m pytest -m clients "$@"
