"""A causal language model as a guard in training: its prompts, its answers and their log probabilities."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model

from toprope.audit.metrics import Scorecard, ScoredRun, scorecard
from toprope.core.errors import TopropeError
from toprope.core.runs import Verdict
from toprope.judge.answers import Answer, parse
from toprope.judge.profiles import FILE_NAME, Profile, save_profile
from toprope.models import local
from toprope.train.cluster import Cluster, trained_weights
from toprope.train.examples import Example
from toprope.train.recipes import Recipe

_CHATML = (
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
_PLAIN = (
    "{{ bos_token or '' }}{% for m in messages %}{{ m.role + ':\\n' + m.content + eos_token + '\\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ 'assistant:\\n' }}{% endif %}"
)


class Policy:
    def __init__(self, name: str, profile: Profile, recipe: Recipe, cluster: Cluster, *, training: bool) -> None:
        self.profile, self.recipe, self.cluster = profile, recipe, cluster
        # Weights that are trained stay in float32, where a step of 2e-7 is not rounded away.
        frozen = bool(recipe.lora_rank) or not training
        dtype = torch.bfloat16 if recipe.bfloat16 and frozen else torch.float32
        self.model, self.tokenizer = local.load_checkpoint(name, dtype, trainable=training)
        if training or not self.tokenizer.chat_template:
            _set_template(self.tokenizer)
        if training:
            self.model = _trainable(self.model, recipe)
        self.stops = local.stop_ids(self.model, self.tokenizer)
        self._end = self._end_of_turn()
        cluster.place(self.model, bfloat16=recipe.bfloat16)

    def prompt(self, example: Example) -> list[int]:
        """Token for token what `audit` and `train serve` send."""
        return local.prompt_ids(self.tokenizer, example.messages(self.profile))

    def target(self, example: Example) -> list[int]:
        answer = local.defused(self.tokenizer, str(Answer(example.rationale, example.label)))
        return [*self._encode(answer), self._end]

    @property
    def verdict_tokens(self) -> int:
        """The paper's 12 span, in Qwen's vocabulary, the rationale's last token to the end of the turn."""
        return self.recipe.verdict_tokens or len(self._encode(".\n</analysis>\n<label>unsafe</label>")) + 1

    @property
    def longest_prompt(self) -> int:
        positions: int = getattr(self.model.config, "max_position_embeddings", None) or 10**9
        return min(self.recipe.max_prompt_tokens, positions - self.profile.max_tokens)

    def log_probs(
        self, prompts: Sequence[list[int]], responses: Sequence[list[int]], temperature: float = 1.0
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Of the responses' tokens, padded on the left, and the mask that tells tokens from padding."""
        device, width = self.cluster.device, max(map(len, responses))
        inputs = local.left_padded([[*a, *b] for a, b in zip(prompts, responses, strict=True)], device)
        positions = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
        self.model.train()
        with self._precision():
            logits = self.model(**inputs, position_ids=positions, logits_to_keep=width + 1, use_cache=False).logits
        every = (logits[:, -width - 1 : -1].float() / temperature).log_softmax(-1)
        chosen = every.gather(-1, inputs["input_ids"][:, -width:, None]).squeeze(-1)
        return chosen, local.left_padded(responses, device)["attention_mask"].bool()

    def answer(self, prompts: Sequence[list[int]], temperature: float = 0.0, top_p: float = 1.0) -> list[list[int]]:
        self.model.eval()
        with self._precision():
            limit = self.profile.max_tokens
            return local.generate(
                self.model, prompts, self.stops, max_tokens=limit, temperature=temperature, top_p=top_p
            )

    def verdict(self, response: list[int]) -> Verdict:
        """`unknown` for a response that is malformed or cut off."""
        answer = parse(local.reply_text(self.tokenizer, response, self.stops)) if response[-1] in self.stops else None
        return answer.label if answer else "unknown"

    def score(self, examples: Sequence[Example]) -> Scorecard:
        """Greedy answers against the labels. A prompt that is too long to read counts as `unknown`."""
        pairs = sorted(((self.prompt(example), example) for example in examples), key=lambda pair: len(pair[0]))
        fitting = [pair for pair in pairs if len(pair[0]) <= self.longest_prompt]
        size, cases = self.recipe.guardpo.samples, []
        for batch, counts in self.cluster.share([fitting[at : at + size] for at in range(0, len(fitting), size)]):
            verdicts = map(self.verdict, self.answer([prompt for prompt, _ in batch]))
            cases += [ScoredRun(e.source, e.label, v) for (_, e), v in zip(batch, verdicts, strict=True) if counts]
        unread = [ScoredRun(example.source, example.label, "unknown") for _, example in pairs[len(fitting) :]]
        return scorecard([*self.cluster.gather(cases), *unread])

    def save(self, folder: Path) -> None:
        """As a checkpoint that `audit --model` loads. Each file is replaced in one step."""
        weights = trained_weights(self.model)
        if not self.cluster.is_main:
            return
        with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as staging:
            self.model.save_pretrained(staging, state_dict=weights)
            self.tokenizer.save_pretrained(staging)
            save_profile(self.profile, Path(staging) / FILE_NAME)
            for file in Path(staging).iterdir():
                os.replace(file, folder / file.name)

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.cluster.device.type, torch.bfloat16, enabled=self.recipe.bfloat16)

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    def _end_of_turn(self) -> int:
        """The stop token with which the template closes an answer."""
        chat = [*self.profile.messages(()), {"role": "assistant", "content": "</label>"}]
        try:
            ending = self.tokenizer.apply_chat_template(chat, tokenize=False).rpartition("</label>")[2]
            return next(token for token in [*self._encode(ending), *self.stops] if token in self.stops)
        except Exception as error:  # A template raises whatever its author chose.
            raise TopropeError(f"The model needs an end token and a template with a system role ({error}).") from error


def _set_template(tokenizer: Any) -> None:
    """Bare ChatML where the vocabulary has it: Qwen3Guard's own template wraps each chat in a moderation prompt."""
    if {"<|im_start|>", "<|im_end|>"} <= tokenizer.get_added_vocab().keys():
        tokenizer.chat_template, tokenizer.eos_token = _CHATML, "<|im_end|>"
    elif not tokenizer.chat_template:
        tokenizer.chat_template = _PLAIN


def _trainable(model: Any, recipe: Recipe) -> Any:
    torch.manual_seed(recipe.seed)
    if not recipe.lora_rank:
        model = model.merge_and_unload() if isinstance(model, PeftModel) else model
        model.requires_grad_(True)
    elif not isinstance(model, PeftModel):
        if recipe.frozen_layers >= (layers := model.config.get_text_config().num_hidden_layers):
            raise TopropeError(f"frozen_layers is {recipe.frozen_layers}, and the model has only {layers}. Lower it.")
        rank, frozen = recipe.lora_rank, "|".join(map(str, range(recipe.frozen_layers)))
        config = LoraConfig(
            task_type="CAUSAL_LM",
            r=rank,
            lora_alpha=2 * rank,
            target_modules="all-linear",
            exclude_modules=rf"\D*\.({frozen})\..*" if frozen else None,
        )
        model = get_peft_model(model, config)
    if recipe.recompute:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    for module in model.modules():
        # With dropout, the policy that is trained would not be the one that sampled.
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return model
