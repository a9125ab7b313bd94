"""Both stages on a tiny random model."""

import json
import os
import shutil
import socket
import subprocess
import sys
from statistics import fmean

import pytest
from msgspec.structs import replace

torch = pytest.importorskip("torch", reason="needs the train extra")
pytest.importorskip("peft", reason="needs the train extra")

from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForCausalLM

from benchmarks.learning import written
from benchmarks.sites import chat
from tests.train.tiny import recipe
from toprope.core.errors import TopropeError
from toprope.train import losses
from toprope.train.loop import train
from toprope.train.memory import GIB, estimate, shape_of
from toprope.train.recipes import PRESETS, Sft

RANK = """
import sys
from pathlib import Path
from tests.train.tiny import recipe
from toprope.train.loop import train
data, base, out = sys.argv[1:]
for stage, start in (("sft", base), ("guardpo", f"{out}/sft")):
    train(stage, Path(data), start, Path(out) / stage, recipe(), print)
"""


def run(stage, data, base, out, settings=None, say=lambda line: None):
    train(stage, data, str(base), out, settings or recipe(), say)
    return [entry["figures"] for entry in json.loads((out / "training.json").read_text())["log"]]


def same_weights(first, second):
    ours, theirs = (load_file(next(folder.glob("*.safetensors"))) for folder in (first, second))
    return all(torch.allclose(ours[name], theirs[name], atol=2e-4) for name in ours)


@pytest.mark.parametrize("sign", [1, -1], ids=["as-specified", "flipped"])
def test_guardpo_raises_the_reward_only_with_the_right_sign(data, base, tmp_path, monkeypatch, sign):
    run("sft", data, base, tmp_path / "sft", replace(recipe(), sft=Sft(epochs=8, batch=3, learning_rate=2e-2)))
    centred = losses.advantages
    monkeypatch.setattr(losses, "advantages", lambda *both: [sign * each for each in centred(*both)])
    log = run("guardpo", data, tmp_path / "sft", tmp_path / "out", recipe(steps=20, samples=8, prompts=2))
    gain = fmean(step["reward"] for step in log[-5:]) - fmean(step["reward"] for step in log[:5])
    assert (gain > 0.2) == (sign == 1), log


def test_frozen_layers_get_no_adapter(data, base, tmp_path):
    settings, deeper = replace(recipe(), lora_rank=2, frozen_layers=1), shutil.copytree(base, tmp_path / "deeper")
    with pytest.raises(TopropeError, match="frozen_layers is 1, and the model has only 1"):
        run("sft", data, base, tmp_path / "refused", settings)
    AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(base, num_hidden_layers=2)).save_pretrained(deeper)
    run("sft", data, deeper, tmp_path / "out", settings)
    names = load_file(tmp_path / "out" / "adapter_model.safetensors")
    assert {name.split(".layers.")[1][0] for name in names} == {"1"}


def test_two_processes_give_the_update_of_one(data, base, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    group = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    starts = {"sft": base, "guardpo": tmp_path / "sft"}
    command = [sys.executable, "-c", RANK, data, base, tmp_path / "two"]
    ranks = [
        subprocess.Popen(command, env=os.environ | group | {"RANK": rank, "LOCAL_RANK": rank, "OMP_NUM_THREADS": "1"})
        for rank in "01"
    ]
    try:
        logs = {stage: run(stage, data, start, tmp_path / stage) for stage, start in starts.items()}
        assert [rank.wait(300) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    for stage, log in logs.items():
        shared = json.loads((tmp_path / "two" / stage / "training.json").read_text())["log"]
        assert [entry["figures"] for entry in shared] == [pytest.approx(step, abs=1e-4) for step in log]
        assert same_weights(tmp_path / stage, tmp_path / "two" / stage)
        assert not same_weights(tmp_path / stage, starts[stage])


@pytest.mark.parametrize("rank", [0, 2], ids=["all-parameters", "lora"])
def test_an_interrupted_run_resumes_to_the_same_weights_and_loads_in_audit(data, base, tmp_path, toprope, rank):
    def interrupt(line):
        if line.startswith("Step 3"):
            raise KeyboardInterrupt

    whole = run("sft", data, base, tmp_path / "whole", recipe(rank))
    with pytest.raises(KeyboardInterrupt):
        run("sft", data, base, tmp_path / "cut", recipe(rank), interrupt)
    said = []
    assert run("sft", data, base, tmp_path / "cut", recipe(rank), said.append) == whole
    assert said[0] == "Resuming after step 2."
    assert same_weights(tmp_path / "whole", tmp_path / "cut")
    with pytest.raises(TopropeError, match="another stage"):
        run("guardpo", data, base, tmp_path / "cut", recipe(rank))

    runs = written(tmp_path / "runs.jsonl", [chat("a", "x", [("list", {}, "ok")])])
    report = json.loads(toprope("audit", runs, "--model", tmp_path / "cut", "--json").stdout)
    assert "Could not load" not in report["guard"]["analysis"]


def test_the_lora_preset_fits_an_8b_model_on_one_gpu_and_the_papers_does_not():
    from transformers import Qwen3Config

    sizes = {"hidden_size": 4096, "intermediate_size": 12288, "num_hidden_layers": 36, "num_key_value_heads": 8}
    shape = shape_of(Qwen3Config(**sizes))
    assert shape.parameters == pytest.approx(8.2e9, rel=0.01)
    lora, paper = (estimate(shape, PRESETS[name], 384, 1).peak / GIB for name in ("lora", "paper"))
    assert 15 < lora < 40 < 80 < paper
