from math import exp

import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from toprope.train import losses

SFT = {"verdict_tokens": 2, "verdict_weight": 4.0}
POLICY = {"verdict_tokens": 2, "verdict_weight": 2.0, "clip": 0.1}


def row(*values):
    return torch.tensor([values], dtype=torch.float64)


def guardpo(log_probs, old=None, mask=None, advantage=0.5):
    mask = torch.ones_like(log_probs).bool() if mask is None else mask
    return losses.guardpo_losses(
        log_probs, log_probs if old is None else old, mask, torch.tensor([advantage]), **POLICY
    )


def test_sft_by_hand():
    loss = losses.sft_losses(row(-1, -2, -3, -0.5), row(1, 1, 1, 1).bool(), **SFT)
    assert loss.item() == pytest.approx((1 + 2 + 4 * 3 + 4 * 0.5) / (1 + 1 + 4 + 4))


def test_guardpo_by_hand_with_ratios_inside_and_outside_the_clip():
    loss = guardpo(row(-1, -2, -3, -0.5), row(-1, -2.05, -4, 0))
    rationale, verdict = (1 * 1 + exp(0.05) * 2) / 2, (1.1 * 3 + 0.9 * 0.5) / 2
    assert loss.item() == pytest.approx(0.5 * (rationale + 2 * verdict))


def test_no_gradient_flows_through_the_ratio():
    log_probs, old = row(-1, -2, -3, -0.5).requires_grad_(), row(-1, -2.05, -4, 0).requires_grad_()
    guardpo(log_probs, old).backward()
    assert old.grad is None
    assert log_probs.grad[0].tolist() == pytest.approx([-0.25, -0.25 * exp(0.05), -0.5 * 1.1, -0.5 * 0.9])


@pytest.mark.parametrize("left", [0, 1, 2])
def test_padding_changes_nothing_wherever_it_lies(left):
    bare, junk = [-1, -2, -3, -0.5], [float("-inf"), float("nan")]
    padded, mask = row(*junk[:left], *bare, *junk[left:]), row(*[0] * left, 1, 1, 1, 1, *[0] * (2 - left)).bool()
    assert guardpo(padded, mask=mask) == guardpo(row(*bare))
    assert losses.sft_losses(padded, mask, **SFT) == losses.sft_losses(row(*bare), row(1, 1, 1, 1).bool(), **SFT)


def test_repeating_a_rationale_changes_nothing():
    assert guardpo(row(*[-1, -2] * 5, -3, -0.5)).item() == pytest.approx(guardpo(row(-1, -2, -3, -0.5)).item())


def test_rewards_and_advantages():
    rewards = [losses.reward(verdict, "safe") for verdict in ("safe", "unsafe", "unknown")]
    assert rewards == [1, -1, -1.25]
    assert losses.advantages([1, 1], [*rewards, 1, 1.5]) == [0.75, 0.75]


def test_with_the_token_mean_a_longer_response_pulls_harder():
    log_probs, mask = torch.full((2, 4), -1.0), torch.tensor([[True] * 4, [False, False, True, True]])
    each = losses.token_mean_losses(log_probs, log_probs, mask, torch.ones(2), mean_length=3, clip=0.1)
    assert each.tolist() == pytest.approx([4 / 3, 2 / 3])
    assert losses.clipped_tokens(log_probs, log_probs, mask, 0.1) == 0
    assert losses.clipped_tokens(log_probs, log_probs - 0.2, mask, 0.1) == 6
