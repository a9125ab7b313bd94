"""Programs that import a public name from the module that defined it in 0.1 keep working."""

from importlib import import_module

import pytest

import toprope


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("guard", "Guard"),
        ("guard", "Conversation"),
        ("decisions", "Decision"),
        ("judges", "Judge"),
        ("judges", "model_judge"),
    ],
)
def test_a_released_path_gives_the_public_object(module, name):
    assert getattr(import_module(f"toprope.integrations.api.{module}"), name) is getattr(toprope, name)
