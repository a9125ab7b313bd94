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
    token_losses = _token_losses(log_probs, old_log_probs, mask, advantage, clip)
    verdict = _last(mask, verdict_tokens)
    return _mean(token_losses, mask & ~verdict) + verdict_weight * _mean(token_losses, verdict)


def token_mean_losses(
    log_probs: Tensor, old_log_probs: Tensor, mask: Tensor, advantage: Tensor, *, mean_length: float, clip: float
) -> Tensor:
    """Their mean is the mean over all tokens of the batch, so a response pulls in proportion to its length."""
    return _token_losses(log_probs, old_log_probs, mask, advantage, clip).sum(1) / mean_length


def clipped_tokens(log_probs: Tensor, old_log_probs: Tensor, mask: Tensor, clip: float) -> int:
    return int((((log_probs - old_log_probs).exp() - 1).abs().gt(clip) & mask).sum())


def _token_losses(log_probs: Tensor, old_log_probs: Tensor, mask: Tensor, advantage: Tensor, clip: float) -> Tensor:
    ratio = (log_probs - old_log_probs).detach().masked_fill(~mask, 0).exp().clamp(1 - clip, 1 + clip)
    return -ratio * advantage[:, None] * log_probs.masked_fill(~mask, 0)


def _last(mask: Tensor, count: int) -> Tensor:
    return mask & (mask.flip(1).cumsum(1).flip(1) <= count)


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum(1) / mask.sum(1).clamp(min=1)
