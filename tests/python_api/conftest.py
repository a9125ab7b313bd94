import pytest

from tests.python_api.shop import write_harness
from toprope import Guard


@pytest.fixture(scope="session")
def harness(tmp_path_factory):
    return write_harness(tmp_path_factory.mktemp("harness"))


@pytest.fixture
def heard():
    return []


@pytest.fixture
def guard(harness, heard):
    return Guard(harness, on_decision=lambda decision, conversation: heard.append(decision))
