import os
import socket

import pytest


@pytest.fixture
def clients_path():
    """A PATH that holds the real agents."""
    if not os.environ.get("TOPROPE_TEST_CLIENTS") or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("Start these tests with tests/clients/run.sh DIR.")
    return f"{os.environ['TOPROPE_TEST_CLIENTS']}/bin:/usr/bin:/bin"
