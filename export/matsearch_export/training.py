"""The optimisation loop that every network here shares."""

from collections.abc import Callable

import torch
from rich.console import Console
from rich.progress import track
from torch import nn

WARM_UP = 0.06  # of the steps


def optimise(
    network: nn.Module,
    loss: Callable[[int], torch.Tensor],
    steps: int,
    *,
    rate: float,
    decay: float,
    title: str | None = None,
) -> None:
    """AdamW on `loss(step)`, with a short warm-up and a linear fall to zero. A `title` gets a progress bar."""
    optimiser = torch.optim.AdamW(network.parameters(), lr=rate, weight_decay=decay, betas=(0.9, 0.98), fused=True)
    network.train()
    for step in track(range(steps), title, console=Console(stderr=True)) if title else range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (WARM_UP * steps), 1 - step / steps)
        optimiser.zero_grad()
        loss(step).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    network.eval()


def huber(errors: torch.Tensor, width: float = 0.7) -> torch.Tensor:
    """Square within `width` and linear past it, since some labels are plainly wrong."""
    return nn.functional.smooth_l1_loss(errors, torch.zeros(()).expand_as(errors), reduction="none", beta=width)
