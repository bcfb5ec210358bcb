"""Muon (Jordan and others, 2024): momentum, orthogonalised. It gets more from few samples than Adam."""

from collections.abc import Iterable

import torch


class Muon(torch.optim.Optimizer):
    """PyTorch's own takes no convolutions, and always works in bfloat16. This one follows autocast."""

    def __init__(self, weights: Iterable[torch.Tensor], lr: float, decay: float) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 0.08)
                update = weight.grad.lerp(momentum, 0.92).flatten(1)
                update = update / (update.norm() + 1e-7)
                for _ in range(4):  # Newton-Schulz steps, which take each singular value towards 1
                    gram = update @ update.T
                    update = torch.addmm(
                        update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                    )
                weight.mul_(1 - group["lr"] * group["decay"]).sub_(update.view_as(weight), alpha=group["lr"])
