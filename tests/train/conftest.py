import pytest

from tests.train import tiny


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    pytest.importorskip("peft", reason="needs the train extra")
    return tiny.save_model(tmp_path_factory.mktemp("base"))


@pytest.fixture
def data(tmp_path):
    return tiny.save_data(tmp_path / "data")
