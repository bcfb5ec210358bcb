"""Train the finder or the line reader on generated and real pictures, and write it as ONNX."""

import argparse
import time
from collections import Counter
from pathlib import Path

import cv2
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from models.training.lines.dice import Dice
from models.training.lines.lessons import FinderLesson, ReaderLesson
from models.training.lines.photos import Album
from models.training.lines.stock import load_stock
from models.training.muon import Muon

LESSONS = {"finder": FinderLesson, "reader": ReaderLesson}
STEPS = {"finder": 72_000, "reader": 84_000}
WARM_UP = 300
EASING = 0.9  # of the steps, after which the reader gets plain strips
SAVE_EVERY = 500


def train(name: str, data: Path, work: Path, steps: int, bfloat16: bool) -> None:
    """Carry on from the checkpoint in `work`, if there is one, and write NAME.onnx there as it goes."""
    torch.manual_seed(0)
    network = LESSONS[name].network().to(memory_format=torch.channels_last)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    inner = [weight for weight in network[1:-1].parameters() if weight.ndim == 4]
    others = [weight for weight in network.parameters() if not any(weight is other for other in inner)]
    optimisers = (
        Muon(inner, 0.0036, 0.02),
        torch.optim.AdamW(others, 0.002, (0.9, 0.98), weight_decay=0.005, fused=True),
    )
    rates = [optimiser.defaults["lr"] for optimiser in optimisers]
    parts, checkpoint, done = (network, average, *optimisers), work / f"{name}.pt", 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    lesson = LESSONS[name](Dice(done), load_stock(data, work), Album(data))
    totals: Counter[str] = Counter()
    for step in range(done + 1, steps + 1):
        if isinstance(lesson, ReaderLesson) and step == max(done, round(steps * EASING)) + 1:
            lesson.ease()
        with torch.autocast("cpu", enabled=bfloat16):
            losses = lesson.loss(network)
        network.zero_grad()
        sum(losses.values()).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 20, foreach=True)
        for optimiser, rate in zip(optimisers, rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP, 1.005 - step / steps)
            with torch.autocast("cpu", enabled=bfloat16):
                optimiser.step()
        if step % 4 == 0:
            average.update_parameters(network)
        totals.update({key: loss.item() / SAVE_EVERY for key, loss in losses.items()})
        if step % SAVE_EVERY == 0:
            torch.save([step, *(part.state_dict() for part in parts)], checkpoint)
            export(average.module, lesson.example, work / f"{name}.onnx")
            figures = " ".join(f"{key} {total:.3f}" for key, total in totals.items())
            print(f"{name} step {step}: {figures}, {time.process_time():.0f} s of CPU", flush=True)
            totals.clear()


def export(network: nn.Module, example: tuple[int, ...], path: Path) -> None:
    sizes = {"blocks": {2: "rows", 3: "columns"}}
    torch.onnx.export(
        network.eval(), torch.zeros(example), path, input_names=["blocks"], dynamic_axes=sizes, dynamo=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=LESSONS)
    parser.add_argument("data", type=Path, help="the folder that models/README.md describes")
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--steps", type=int)
    parser.add_argument("--bfloat16", action="store_true", help="twice as fast on a CPU with AVX-512 BF16")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    train(args.network, args.data, args.work, args.steps or STEPS[args.network], args.bfloat16)


if __name__ == "__main__":
    main()
