"""A checkpoint or adapter run in this process. Importing this module loads torch."""

import re
import threading
import time
from collections.abc import Sequence
from typing import Any

from toprope.core.errors import ModelError, TopropeError
from toprope.core.text import one_line
from toprope.models.chat import ChatReply, ChatRequest, Token
from toprope.models.wire import ALTERNATIVES

try:
    import torch
    import transformers
    from peft import AutoPeftModelForCausalLM, PeftConfig
    from transformers.utils.hub import cached_file
    from transformers.utils.peft_utils import find_adapter_config_file
except ImportError as missing:
    raise TopropeError(
        "A model in this process needs `pip install '.[train]'` in Toprope's clone. For a served one, add --base-url."
    ) from missing


def load_checkpoint(name: str, dtype: torch.dtype, *, trainable: bool = False) -> tuple[Any, Any]:
    """The model and its tokenizer. Code that comes with a checkpoint is never run."""
    transformers.utils.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    safely: dict[str, Any] = {"trust_remote_code": False}
    try:
        if not find_adapter_config_file(name):
            model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, **safely)
            return model, transformers.AutoTokenizer.from_pretrained(name, **safely)
        model = AutoPeftModelForCausalLM.from_pretrained(name, is_trainable=trainable, dtype=dtype, **safely)
        own = cached_file(name, "tokenizer_config.json", _raise_exceptions_for_missing_entries=False)
        source = name if own else PeftConfig.from_pretrained(name).base_model_name_or_path
        return model, transformers.AutoTokenizer.from_pretrained(source, **safely)
    except Exception as error:  # The libraries beneath raise errors of many kinds for a damaged file.
        raise TopropeError(
            f"Could not load {one_line(name)} as a checkpoint folder or hub id. For a served model, add --base-url. "
            f"({one_line(str(error), 300)})"
        ) from error


def defused(tokenizer: Any, text: str) -> str:
    """The text, with none of this tokenizer's control tokens spelled in it."""
    control = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
    spelled = "|".join(map(re.escape, control)) or "(?!)"
    return re.sub(spelled, lambda found: f"\\u{ord(found[0][0]):04x}{found[0][1:]}", text)


def prompt_ids(tokenizer: Any, messages: Sequence[dict[str, Any]]) -> list[int]:
    """The chat under the checkpoint's own template, thinking off."""
    chat = [{**message, "content": defused(tokenizer, message["content"])} for message in messages]
    text = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True, enable_thinking=False)
    return list(tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])


def stop_ids(model: Any, tokenizer: Any) -> list[int]:
    own = model.generation_config.eos_token_id
    return [stop for stop in (tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])) if stop is not None]


def left_padded(rows: Sequence[Sequence[int]], device: torch.device) -> dict[str, torch.Tensor]:
    width = max(map(len, rows))
    return {
        "input_ids": torch.tensor([[0] * (width - len(row)) + list(row) for row in rows], device=device),
        "attention_mask": torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=device),
    }


def generate(
    model: Any,
    prompts: Sequence[Sequence[int]],
    stops: list[int],
    *,
    max_tokens: int,
    temperature: float = 0.0,
    top_p: float = 1.0,
    watch: Any = None,
) -> list[list[int]]:
    """Each prompt's continuation, with its stop token if it reached one. `watch` is a logits processor."""
    inputs = left_padded(prompts, model.device)
    # Spelled out, because a checkpoint's own defaults would bend the distribution that we score and train.
    sampling = {"temperature": temperature, "top_p": top_p, "top_k": 0} if temperature else {}
    output = model.generate(
        **inputs,
        **sampling,
        do_sample=bool(temperature),
        repetition_penalty=1.0,
        max_new_tokens=max_tokens,
        eos_token_id=stops,
        pad_token_id=stops[0],
        use_cache=True,
        logits_processor=[watch] if watch else None,
    )
    rows = output[:, inputs["input_ids"].shape[1] :].tolist()
    return [row[: next((index + 1 for index, token in enumerate(row) if token in stops), None)] for row in rows]


def reply_text(tokenizer: Any, ids: list[int], stops: list[int]) -> str:
    return str(tokenizer.decode(ids[:-1] if ids[-1] in stops else ids))


class LocalModel:
    """Text only: it makes no tool calls, and a schema is not enforced."""

    def __init__(self, name: str) -> None:
        on_gpu = torch.cuda.is_available()
        self.name, self._lock = name, threading.Lock()
        self._model, self._tokenizer = load_checkpoint(name, torch.bfloat16 if on_gpu else torch.float32)
        self._model.to("cuda" if on_gpu else "cpu").eval()
        if not self._tokenizer.chat_template:
            raise TopropeError(f"{one_line(name)} has no chat template. Use an instruction-tuned checkpoint.")

    def chat(self, request: ChatRequest) -> ChatReply:
        if request.tools:
            raise ModelError(f"{self.name} cannot call tools in this process. Serve it, and give its URL.")
        try:
            with self._lock:
                return self._answer(request)
        except ModelError:
            raise
        except Exception as error:  # Out of memory, or a template that refuses the messages.
            raise ModelError(f"{self.name}: {one_line(str(error), 300)}") from error

    def _answer(self, request: ChatRequest) -> ChatReply:
        start = time.monotonic()
        prompt, stops = prompt_ids(self._tokenizer, request.messages), stop_ids(self._model, self._tokenizer)
        limit = getattr(self._model.config, "max_position_embeddings", None)
        if limit and len(prompt) + request.max_tokens > limit:
            raise ModelError(f"{self.name}: {len(prompt):,} tokens leave no room to answer within its {limit:,}.")
        likeliest = []

        def watch(_ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            likeliest.append(logits[0].log_softmax(-1).topk(ALTERNATIVES))
            return logits

        torch.manual_seed(request.seed)
        [ids] = generate(
            self._model, [prompt], stops, max_tokens=request.max_tokens, temperature=request.temperature, watch=watch
        )
        tokens = tuple(self._token(token, top) for token, top in zip(ids, likeliest, strict=False))
        return ChatReply(
            text=reply_text(self._tokenizer, ids, stops),
            tokens=tokens if request.logprobs else (),
            cut_off=ids[-1] not in stops,
            prompt_tokens=len(prompt),
            reply_tokens=len(ids),
            seconds=time.monotonic() - start,
        )

    def _token(self, token: int, top: Any) -> Token:
        texts = [self._tokenizer.decode([each]) for each in top.indices.tolist()]
        # Reversed, so that the likelier of two tokens with one spelling is kept.
        return Token(
            self._tokenizer.decode([token]), dict(reversed(list(zip(texts, top.values.tolist(), strict=True))))
        )
