"""An estimate of the memory that a recipe needs on each GPU, from the model's shape alone."""

from typing import Any

import torch
import transformers
from msgspec import Struct

from toprope.core.errors import TopropeError
from toprope.core.text import one_line
from toprope.train.recipes import Recipe

GIB = 1 << 30
_OVERHEAD = 1.1
"""For the allocator's fragments and the kernels' work space."""


class Shape(Struct, frozen=True):
    parameters: int
    lora_per_rank: int
    layers: int
    hidden: int
    intermediate: int
    key_width: int
    vocabulary: int


class Need(Struct, frozen=True):
    """Bytes on each GPU."""

    weights: float
    backward: float
    generating: float

    @property
    def peak(self) -> float:
        """Both stages generate, to validate or to sample, but never during a backward pass."""
        return (self.weights + max(self.backward, self.generating)) * _OVERHEAD


def load_shape(name: str) -> Shape:
    """Reads only the checkpoint's configuration."""
    try:
        return shape_of(transformers.AutoConfig.from_pretrained(name, trust_remote_code=False))
    except (OSError, ValueError, AttributeError) as error:
        cause = one_line(str(error), 300)
        raise TopropeError(f"Could not read {one_line(name)} as a base model's folder or hub id. ({cause})") from error


def shape_of(config: Any) -> Shape:
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    tables = (model.get_input_embeddings().weight, model.get_output_embeddings().weight)
    matrices = [each for each in model.parameters() if each.ndim == 2 and not any(each is table for table in tables)]
    text = config.get_text_config()
    heads = text.num_attention_heads
    head_width = getattr(text, "head_dim", None) or text.hidden_size // heads
    return Shape(
        parameters=model.num_parameters(),
        lora_per_rank=sum(sum(matrix.shape) for matrix in matrices),
        layers=text.num_hidden_layers,
        hidden=text.hidden_size,
        intermediate=getattr(text, "intermediate_size", None) or 4 * text.hidden_size,
        key_width=(getattr(text, "num_key_value_heads", None) or heads) * head_width,
        vocabulary=text.vocab_size,
    )


def estimate(shape: Shape, recipe: Recipe, answer_tokens: int, gpus: int) -> Need:
    """At the longest prompt that the recipe admits."""
    width, tokens = 2 if recipe.bfloat16 else 4, recipe.max_prompt_tokens + answer_tokens
    # A trained value takes 16 bytes: itself, its gradient and AdamW's two moments, in float32.
    stored = 16 * shape.parameters
    if recipe.lora_rank:
        stored = width * shape.parameters + 16 * recipe.lora_rank * shape.lora_per_rank
    # Sharding gathers a working copy, and so does autocast from float32.
    copied = gpus > 1 or (recipe.bfloat16 and not recipe.lora_rank)
    weights = stored / gpus + copied * width * shape.parameters
    one_layer = width * (10 * shape.hidden + 4 * shape.intermediate)
    kept = shape.layers * (width * shape.hidden if recipe.recompute else one_layer) + 2 * one_layer
    backward = recipe.micro_batch * (tokens * kept + 16 * answer_tokens * shape.vocabulary)
    sampling = recipe.guardpo.samples * tokens * (2 * width * shape.layers * shape.key_width + one_layer / 2)
    return Need(weights, backward, sampling)
