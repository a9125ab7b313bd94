"""The processes that train one model. Started by `accelerate launch`, they shard it among them with FSDP2."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from torch.distributed.checkpoint import state_dict
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard

T = TypeVar("T")


class Cluster:
    def __init__(self) -> None:
        self._state = PartialState(cpu=not torch.cuda.is_available())
        self.device: torch.device = self._state.device
        self.size: int = self._state.num_processes
        self.is_main: bool = self._state.is_main_process

    def share(self, items: Sequence[T]) -> Iterator[tuple[T, bool]]:
        """This process's items, each with whether it counts.

        Every pass through a sharded model needs all processes, so one that runs out repeats an item in vain.
        """
        for start in range(0, len(items), self.size):
            index = start + self._state.process_index
            yield items[min(index, len(items) - 1)], index < len(items)

    def gather(self, items: list[T]) -> list[T]:
        """The items of all processes."""
        return list(gather_object(items))

    def wait(self) -> None:
        self._state.wait_for_everyone()

    def place(self, model: Any, *, bfloat16: bool) -> None:
        if self.size == 1:
            model.to(self.device)
            return
        options: dict[str, Any] = {
            "mesh": init_device_mesh(self.device.type, (self.size,)),
            "mp_policy": MixedPrecisionPolicy(torch.bfloat16 if bfloat16 else None, reduce_dtype=torch.float32),
            # Gathered weights stay until the backward pass, or sampling would gather them again for each token.
            "reshard_after_forward": False,
        }
        root = model.get_base_model() if hasattr(model, "peft_config") else model
        for block in [module for module in root.modules() if type(module).__name__ in (root._no_split_modules or ())]:
            fully_shard(block, **options)
        fully_shard(root, **options)


def _whole(*, to_save: bool) -> state_dict.StateDictOptions:
    return state_dict.StateDictOptions(
        full_state_dict=True, cpu_offload=to_save, ignore_frozen_params=to_save, strict=False
    )


def trained_weights(model: Any) -> dict[str, Any]:
    """Unsharded. Every process must call this, and only the main one gets them."""
    return state_dict.get_model_state_dict(model, options=_whole(to_save=True))


def snapshot(model: Any, optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    """All that a resumed run needs. It does not depend on the number of processes."""
    moments = state_dict.get_optimizer_state_dict(model, optimizer, options=_whole(to_save=True))
    return {"weights": trained_weights(model), "optimizer": moments}


def restore(model: Any, optimizer: torch.optim.Optimizer, saved: dict[str, Any]) -> None:
    state_dict.set_model_state_dict(model, saved["weights"], options=_whole(to_save=False))
    state_dict.set_optimizer_state_dict(model, optimizer, saved["optimizer"], options=_whole(to_save=False))
