import pytest

from tests.hooks.driving import AGENTS, Driver, ProcessDriver, make_harness, signal_resident


@pytest.fixture
def folder(home):
    """The user's harness."""
    return make_harness(home / ".toprope" / "harness")


@pytest.fixture
def claude(folder):
    return Driver()


@pytest.fixture(params=AGENTS)
def agent(request, folder):
    return Driver(request.param)


@pytest.fixture
def process(home, folder):
    yield ProcessDriver()
    signal_resident(home)
