"""Trains dial.onnx, on drawn dials alone."""

import argparse
import logging
import math
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from edge.meters.inputs import (
    DIAL_SIDE,
    DIAL_STRIDE,
    DIRECTION,
    DIRECTIONS,
    LENGTH,
    ODDS,
    OFFSET,
    standardised,
)
from models.training.lines.dice import Dice
from models.training.meters import dials, network

LAYERS = ((16, 3, 2), (32, 3, 2), (32, 3, 1), (56, 3, 2), (56, 3, 1), (56, 3, 1))
SAMPLES, STEPS, BATCH = 70_000, 8000, 64
PHOTOS = 640
MOST_POINTERS, NOWHERE = 3, 1000.0
NEAR = 1.0  # cells; those this near a hub learn its pointer
BLUR = 0.55  # of a direction, in bins


def drawn(path: Path, folders: list[Path]) -> tuple[np.ndarray, np.ndarray]:
    """Return pictures, and for each (MOST_POINTERS, 4): x, y, length, angle. The file keeps them."""
    if not path.exists():
        dice = Dice(1)
        paths = [photo for folder in folders for photo in sorted(folder.rglob("*.jpg"))]
        photos = [
            cv2.imread(str(photo))[:600, :600].copy() for photo in paths[:: max(1, len(paths) // PHOTOS)]
        ]
        photos = [photo for photo in photos if min(photo.shape[:2]) > DIAL_SIDE]
        pictures = np.zeros((SAMPLES, DIAL_SIDE, DIAL_SIDE, 3), np.uint8)
        pointers = np.full((SAMPLES, MOST_POINTERS, 4), NOWHERE, np.float32)
        for place in range(SAMPLES):
            pictures[place], found = dials.sample(dice, photos)
            pointers[place, : len(found)] = np.reshape(found, (-1, 4))
        np.savez(path, pictures=pictures, pointers=pointers)
    with np.load(path) as kept:
        return kept["pictures"], kept["pointers"]


def varied(pictures: np.ndarray, pointers: np.ndarray, dice: Dice) -> tuple[torch.Tensor, torch.Tensor]:
    """Mirror a batch in one of the eight ways, and take the colour from some of it, as at night."""
    x, y, length, angle = np.moveaxis(pointers, 2, 0)
    if dice.chance(0.5):
        pictures, x, y, angle = pictures.transpose(0, 2, 1, 3), y, x, -math.pi / 2 - angle
    if dice.chance(0.5):
        pictures, x, angle = pictures[:, :, ::-1], DIAL_SIDE - 1 - x, math.pi - angle
    if dice.chance(0.5):
        pictures, y, angle = pictures[:, ::-1], DIAL_SIDE - 1 - y, -angle
    pictures[:4] = pictures[:4].mean(3, keepdims=True)
    return torch.from_numpy(standardised(pictures)), torch.from_numpy(np.stack([x, y, length, angle], 2))


def loss(cells: torch.Tensor, pointers: torch.Tensor) -> torch.Tensor:
    """`cells` is the network's (n, channels, side, side)."""
    grid = torch.cartesian_prod(*[torch.arange(cells.shape[2])] * 2).flip(1)
    cells = cells.flatten(2).transpose(1, 2)
    offsets = pointers[:, None, :, :2] / DIAL_STRIDE - grid[None, :, None]
    distance, nearest = offsets.norm(dim=3).min(2)
    is_near = distance < NEAR
    is_clear = (distance < 0.8 * NEAR) | (distance > 1.4 * NEAR)
    presence = functional.binary_cross_entropy_with_logits(
        cells[..., ODDS], is_near.float(), is_clear.float()
    )
    picture, cell = is_near.nonzero(as_tuple=True)
    near, pointer = cells[picture, cell], pointers[picture, nearest[picture, cell]]
    place = functional.l1_loss(near[:, OFFSET], offsets[picture, cell, nearest[picture, cell]])
    length = functional.l1_loss(near[:, LENGTH], (pointer[:, 2] / DIAL_STRIDE).log())
    bins = pointer[:, 3:] / math.tau * DIRECTIONS - torch.arange(DIRECTIONS)
    bins = (bins + DIRECTIONS / 2) % DIRECTIONS - DIRECTIONS / 2
    direction = functional.cross_entropy(near[:, DIRECTION], (-0.5 * (bins / BLUR) ** 2).softmax(1))
    return 8 * presence + place + 2 * length + direction


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+", help="folders of photos without dials")
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--output", type=Path, default=Path("models/dial.onnx"))
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(1)
    args.work.mkdir(parents=True, exist_ok=True)
    pictures, pointers = drawn(args.work / "dials.npz", args.photos)
    model, dice = network.stack(3, LAYERS, DIRECTION.stop), Dice(2)

    def loss_of_a_batch() -> torch.Tensor:
        chosen = dice.sample(range(SAMPLES), BATCH)
        batch, truth = varied(pictures[chosen], pointers[chosen], dice)
        return loss(network.run(model, batch), truth)

    network.train(model, loss_of_a_batch, STEPS)
    network.export(model, (3, DIAL_SIDE, DIAL_SIDE), args.output)


if __name__ == "__main__":
    main()
