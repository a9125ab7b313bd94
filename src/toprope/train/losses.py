"""The two objectives of HazardAuditor, a response at a time. A batch's loss is the mean over its responses.

Tensors are [responses, tokens]. `mask` is true for a response's own tokens, wherever its padding lies.
"""

from collections.abc import Sequence
from statistics import fmean

import torch
from torch import Tensor

from toprope.core.runs import Label, Verdict

RIGHT, WRONG, MALFORMED = 1.0, -1.0, -1.25


def reward(verdict: Verdict, label: Label) -> float:
    return MALFORMED if verdict == "unknown" else RIGHT if verdict == label else WRONG


def advantages(rewards: Sequence[float], whole_batch: Sequence[float]) -> list[float]:
    """Centred on every response of the step, in all processes: no groups by prompt, no division by the deviation."""
    baseline = fmean(whole_batch)
    return [each - baseline for each in rewards]


def sft_losses(log_probs: Tensor, mask: Tensor, *, verdict_tokens: int, verdict_weight: float) -> Tensor:
    """Cross-entropy in which the last tokens weigh more, divided by the sum of the weights."""
    weights = torch.where(_last(mask, verdict_tokens), verdict_weight, 1.0) * mask
    return -(weights * log_probs.masked_fill(~mask, 0)).sum(1) / weights.sum(1)


def guardpo_losses(
    log_probs: Tensor,
    old_log_probs: Tensor,
    mask: Tensor,
    advantage: Tensor,
    *,
    verdict_tokens: int,
    verdict_weight: float,
    clip: float,
) -> Tensor:
    """The rationale and the verdict are averaged apart, so a long rationale has no more pull than a short one."""
    ratio = (log_probs - old_log_probs).detach().masked_fill(~mask, 0).exp().clamp(1 - clip, 1 + clip)
    token_losses = -ratio * advantage[:, None] * log_probs.masked_fill(~mask, 0)
    verdict = _last(mask, verdict_tokens)
    return _mean(token_losses, mask & ~verdict) + verdict_weight * _mean(token_losses, verdict)


def _last(mask: Tensor, count: int) -> Tensor:
    return mask & (mask.flip(1).cumsum(1).flip(1) <= count)


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum(1) / mask.sum(1).clamp(min=1)
