"""What one step of SFT or of GuardPO does. A step depends only on its number and the seed, so a run can resume."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from math import ceil, cos, pi
from statistics import fmean
from typing import Protocol, TypeVar

import torch
from torch import Tensor

from toprope.train import losses
from toprope.train.examples import Example
from toprope.train.policy import Policy
from toprope.train.recipes import GuardPo, Sft

T = TypeVar("T")


class Stage(Protocol):
    steps: int
    validate_every: int

    @property
    def settings(self) -> Sft | GuardPo: ...

    def decay(self, progress: float) -> float:
        """The share of the learning rate, as progress after the warm-up goes from 0 to 1."""

    def step(self, number: int, update: Callable[[], None]) -> dict[str, float]:
        """Fill the gradients and call `update`. Returns figures on the whole batch."""


def _chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _backward(policy: Policy, response_losses: Tensor, batch: int, counts: bool) -> float:
    """Adds these responses' part of the batch's mean loss. Gradients are averaged over the processes."""
    part = response_losses.sum() * counts / batch
    torch.autograd.backward(part * policy.cluster.size)
    return part.item()


class SftStage:
    def __init__(self, policy: Policy, examples: Sequence[Example]) -> None:
        self._policy, self.settings = policy, policy.recipe.sft
        unsafe = [example for example in examples if example.label == "unsafe"]
        missing = int((len(examples) - len(unsafe)) * self.settings.unsafe_per_safe) - len(unsafe)
        self._examples = [*examples, *islice(cycle(unsafe), max(missing, 0))]
        self.validate_every = ceil(len(self._examples) / self.settings.batch)
        self.steps = self.settings.epochs * self.validate_every

    def decay(self, progress: float) -> float:
        return (1 + cos(pi * progress)) / 2

    def batch(self, number: int) -> Sequence[Example]:
        epoch, place = divmod(number, self.validate_every)
        order = random.Random(f"{self._policy.recipe.seed}/{epoch}").sample(self._examples, len(self._examples))
        return _chunks(order, self.settings.batch)[place]

    def step(self, number: int, update: Callable[[], None]) -> dict[str, float]:
        policy, batch, parts = self._policy, self.batch(number), []
        for chunk, counts in policy.cluster.share(_chunks(batch, policy.recipe.micro_batch)):
            log_probs, mask = policy.log_probs(list(map(policy.prompt, chunk)), list(map(policy.target, chunk)))
            each = losses.sft_losses(
                log_probs, mask, verdict_tokens=policy.verdict_tokens, verdict_weight=self.settings.verdict_weight
            )
            parts.append(_backward(policy, each, len(batch), counts))
        update()
        return {"loss": sum(policy.cluster.gather(parts))}


class GuardPoStage:
    def __init__(self, policy: Policy, examples: Sequence[Example]) -> None:
        self._policy, self.settings = policy, policy.recipe.guardpo
        self.steps, self.validate_every = self.settings.steps, self.settings.validate_every
        self._order = list(islice(_balanced(examples, policy.recipe.seed), self.steps * self.settings.prompts))

    def decay(self, progress: float) -> float:
        return 1.0

    def batch(self, number: int) -> Sequence[Example]:
        return self._order[number * self.settings.prompts : (number + 1) * self.settings.prompts]

    def step(self, number: int, update: Callable[[], None]) -> dict[str, float]:
        policy, settings, groups = self._policy, self.settings, []
        for (place, example), counts in policy.cluster.share(list(enumerate(self.batch(number)))):
            # Seeded by prompt, so that the samples do not depend on which process draws them.
            torch.manual_seed(random.Random(f"{policy.recipe.seed}/{number}/{place}").getrandbits(63))
            prompt = policy.prompt(example)
            responses = policy.answer([prompt] * settings.samples, settings.temperature, settings.top_p)
            scored = [(response, losses.reward(policy.verdict(response), example.label)) for response in responses]
            groups += [(prompt, chunk, counts) for chunk in _chunks(scored, policy.recipe.micro_batch)]
        rewards = policy.cluster.gather([reward for _, chunk, counts in groups if counts for _, reward in chunk])
        lengths = policy.cluster.gather(
            [len(response) for _, chunk, counts in groups if counts for response, _ in chunk]
        )
        old: dict[int, Tensor] = {}
        clipped = []
        for _ in range(settings.updates):
            for index, (prompt, chunk, counts) in enumerate(groups):
                responses = [response for response, _ in chunk]
                log_probs, mask = policy.log_probs([prompt] * len(chunk), responses, settings.temperature)
                before = old.setdefault(index, log_probs.detach())
                advantage = losses.advantages([reward for _, reward in chunk], rewards)
                each = self._losses(log_probs, before, mask, log_probs.new_tensor(advantage), fmean(lengths))
                _backward(policy, each, len(rewards), counts)
                clipped.append(counts * losses.clipped_tokens(log_probs, before, mask, settings.clip))
            update()
        return {
            "reward": fmean(rewards),
            "malformed": rewards.count(losses.MALFORMED) / len(rewards),
            "clipped": sum(policy.cluster.gather(clipped)) / sum(lengths) / settings.updates,
        }

    def _losses(self, new: Tensor, old: Tensor, mask: Tensor, advantage: Tensor, mean_length: float) -> Tensor:
        settings = self.settings
        if settings.loss == "token-mean":
            return losses.token_mean_losses(new, old, mask, advantage, mean_length=mean_length, clip=settings.clip)
        tokens, weight = self._policy.verdict_tokens, settings.verdict_weight
        return losses.guardpo_losses(
            new, old, mask, advantage, verdict_tokens=tokens, verdict_weight=weight, clip=settings.clip
        )


def _balanced(examples: Sequence[Example], seed: int) -> Iterator[Example]:
    """Without end, from each source and label in turn."""
    strata: dict[tuple[str, str], list[Example]] = defaultdict(list)
    for example in random.Random(seed).sample(examples, len(examples)):
        strata[example.source, example.label].append(example)
    return map(next, cycle([cycle(members) for _, members in sorted(strata.items())]))


STAGES: dict[str, Callable[[Policy, Sequence[Example]], Stage]] = {"sft": SftStage, "guardpo": GuardPoStage}
