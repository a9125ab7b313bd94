import os
import socket

import pytest

from tests.clients.bench import Bench
from tests.hooks.driving import signal_resident


@pytest.fixture
def clients_path():
    """A PATH that holds the real agents."""
    if not os.environ.get("TOPROPE_TEST_CLIENTS") or [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("Start these tests with tests/clients/run.sh DIR.")
    return f"{os.environ['TOPROPE_TEST_CLIENTS']}/bin:/usr/bin:/bin"


@pytest.fixture
def bench(home, tmp_path, clients_path):
    (tmp_path / "work").mkdir()
    yield Bench(home, tmp_path / "work", clients_path)
    signal_resident(home)
