"""Trains the `cnn` classifier."""

import logging
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional

from edge.digits.glyphs.normalise import SIDE
from models.training.glyphs import samples
from models.training.muon import Muon

EPOCHS = 24
BATCH = 192
OTHERS_AN_EPOCH = 9000  # Swiss, print and segment digits mixed in with MNIST's
LAYERS = ((24, 5, 2), (40, 3, 1), (64, 3, 2), (64, 3, 1), (64, 3, 1), (64, 3, 2))  # channels, size, stride


def network() -> nn.Sequential:
    layers, inputs = [], 1
    for outputs, size, stride in LAYERS:
        convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
        inputs = outputs
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.15), nn.Linear(inputs * 16, 10))


def distorted(glyphs: torch.Tensor, strength: float) -> torch.Tensor:
    """Return the glyphs turned, slanted, stretched, moved and bent a little."""
    count = len(glyphs)
    turn = torch.randn(count) * 0.12
    spin = torch.stack((0 * turn, -turn, 0 * turn, turn, 0 * turn, 0 * turn), 1).view(count, 2, 3)
    noise = torch.randn(count, 2, 3) * torch.tensor([[0.09, 0.11, 0.04], [0.05, 0.06, 0.04]])
    grid = functional.affine_grid(torch.eye(2, 3) + (spin + noise) * strength, glyphs.shape, False)
    bend = functional.interpolate(torch.randn(count, 2, 5, 5), SIDE, mode="bilinear", align_corners=True)
    moved = functional.grid_sample(
        glyphs, grid + bend.permute(0, 2, 3, 1) * 0.055 * strength, align_corners=False
    )
    return moved.contiguous(memory_format=torch.channels_last)


def build(data: Path, output: Path, checkpoint: Path, bfloat16: bool) -> None:
    torch.manual_seed(0)
    (mnist, held_mnist), (swiss, held_swiss) = samples.mnist(data), samples.swiss(data)
    learnt = mnist + swiss + samples.printed(4000, 1) + samples.segmented(3000, 2)
    glyphs, labels = torch.from_numpy(learnt.glyphs())[:, None], torch.from_numpy(learnt.labels)
    held = [(torch.from_numpy(part.glyphs())[:, None], part.labels) for part in (held_mnist, held_swiss)]
    known = len(mnist.labels)
    model = network().to(memory_format=torch.channels_last)
    inner = [weight for weight in model[1:].parameters() if weight.ndim == 4]
    rest = [weight for weight in model.parameters() if not any(weight is other for other in inner)]
    optimisers = Muon(inner, 0.008, 0.03), torch.optim.AdamW(rest, 0.003, weight_decay=0.05, fused=True)
    steps = (known + OTHERS_AN_EPOCH) // BATCH
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min(step / 200, 1 - step / (EPOCHS * steps)))
        for each in optimisers
    ]
    for epoch in range(EPOCHS):
        others = known + torch.randperm(len(labels) - known)[:OTHERS_AN_EPOCH]
        chosen = torch.cat((torch.arange(known), others))[torch.randperm(known + OTHERS_AN_EPOCH)]
        strength = 1.0 if epoch < EPOCHS - 3 else 0.6  # ending on nearly plain digits fits those best
        model.train()
        for batch in chosen[: steps * BATCH].view(steps, BATCH):
            inputs = distorted(glyphs[batch], strength)
            with torch.autocast("cpu", enabled=bfloat16):
                logits = model(inputs)
            model.zero_grad()
            functional.cross_entropy(logits.float(), labels[batch], label_smoothing=0.05).backward()
            for stepper in (*optimisers, *schedules):
                stepper.step()
        model.eval()
        with torch.no_grad():
            right = [(model(part).argmax(1).numpy() == truth).mean() for part, truth in held]
        logging.info("cnn epoch %d: held-out MNIST %.4f, Swiss %.4f", epoch + 1, *right)
        torch.save(model.state_dict(), checkpoint)
    export(model, sharpness(model, held), output)


def sharpness(model: nn.Sequential, held: list[tuple[torch.Tensor, np.ndarray]]) -> float:
    """Return the factor on the logits under which the held-out labels are likeliest."""
    with torch.no_grad():
        logits = torch.cat([model(part) for part, _ in held])
    truth = torch.from_numpy(np.concatenate([labels for _, labels in held]))
    return float(min(np.arange(0.5, 4, 0.05), key=lambda k: functional.cross_entropy(logits * k, truth)))


def export(model: nn.Sequential, factor: float, output: Path) -> None:
    """Write ONNX, with the batch norms folded into the convolutions."""
    nodes, weights, last = [], [], "glyphs"

    def add(kind: str, *tensors: torch.Tensor, **settings: object) -> None:
        nonlocal last
        names = [f"w{len(weights) + place}" for place in range(len(tensors))]
        for name, tensor in zip(names, tensors, strict=True):
            # Rounded to half precision, the file packs to half its size in a wheel or a repository.
            weights.append(numpy_helper.from_array(tensor.detach().half().float().numpy(), name))
        nodes.append(helper.make_node(kind, [last, *names], [f"x{len(nodes)}"], **settings))
        last = nodes[-1].output[0]

    for place, (_, size, stride) in enumerate(LAYERS):
        fused = nn.utils.fuse_conv_bn_eval(model[3 * place], model[3 * place + 1])
        add(
            "Conv",
            fused.weight,
            fused.bias,
            kernel_shape=[size] * 2,
            strides=[stride] * 2,
            pads=[size // 2] * 4,
        )
        add("Relu")
    add("Flatten")
    add("Gemm", model[-1].weight * factor, model[-1].bias * factor, transB=1)
    add("Softmax", axis=1)
    graph = helper.make_graph(
        nodes,
        "glyphs",
        [helper.make_tensor_value_info("glyphs", TensorProto.FLOAT, ["n", 1, SIDE, SIDE])],
        [helper.make_tensor_value_info(last, TensorProto.FLOAT, ["n", 10])],
        weights,
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), output)
