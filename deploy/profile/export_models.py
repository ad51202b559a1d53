"""Writes models/, the ONNX graphs that the optimised build is trained on. It needs torch and onnxruntime.

They stand for what exporters write: long names, Constant nodes, shape arithmetic, quantization,
declared shapes and external weights. The weights themselves are not kept.
"""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn
from torch.nn import functional

MODELS = Path(__file__).parent / "models"
WIDTH, HEADS, LAYERS = 32, 4, 2


def convolution(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU6() if groups > 1 else nn.ReLU())


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        wide = 2 * width
        self.body = nn.Sequential(convolution(width, wide, 1), convolution(wide, wide, 3, groups=wide))
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(wide, wide, 1), nn.Sigmoid())
        self.project = nn.Conv2d(wide, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.body(x)
        return x + self.project(y * self.gate(y))


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(convolution(3, 8, 7, 2), nn.MaxPool2d(3, 2, 1), Residual(8), Residual(8))
        self.down = nn.Sequential(nn.MaxPool2d(2), convolution(8, 16, 3), Residual(16), Residual(16))
        self.deep = nn.Sequential(convolution(16, 24, 3, 2), Residual(24), convolution(24, 32, 3, 2), Residual(32))
        self.mask = convolution(24, 4, 3)
        self.classes = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, 10))

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.stem(image)
        coarse = self.down(fine)
        joined = torch.cat([fine, functional.interpolate(coarse, scale_factor=2.0)], 1)
        return self.mask(joined), self.classes(self.deep(coarse))


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.attend, self.mix = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH))

    def forward(self, x: Tensor, cache: Tensor, mask: Tensor, angles: Tensor) -> tuple[Tensor, Tensor]:
        def rotated(part: Tensor) -> Tensor:
            half = part.shape[-1] // 2
            return part * angles.cos() + torch.cat([-part[..., half:], part[..., :half]], -1) * angles.sin()

        batch, seq = x.shape[:2]
        parts = self.attend(self.norm(x)).split(WIDTH, -1)
        query, key, value = (part.view(batch, seq, HEADS, -1).transpose(1, 2) for part in parts)
        cache = torch.cat([cache, torch.stack([rotated(key), value])], 3)
        weights = (rotated(query) @ cache[0].transpose(2, 3) / 3 + mask).softmax(-1)
        x = x + self.mix((weights @ cache[1]).transpose(1, 2).reshape(batch, seq, WIDTH))
        return x + self.feed(x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)), cache


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.positions = nn.Embedding(100, WIDTH), nn.Embedding(512, WIDTH // HEADS)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))

    def forward(self, tokens: Tensor, attention_mask: Tensor, *caches: Tensor) -> tuple[Tensor, ...]:
        past, seq = caches[0].shape[3], tokens.shape[1]
        positions = torch.arange(past, past + seq)
        seen = (torch.arange(past + seq) <= positions[:, None]) & attention_mask[:, None, None, :].bool()
        mask = torch.where(seen.expand(tokens.shape[0], 1, seq, -1), 0.0, -1e9)
        x, presents = self.embed(tokens), []
        for layer, cache in zip(self.layers, caches):
            x, present = layer(x, cache, mask, self.positions(positions))
            presents.append(present)
        return x, *presents


def export(module: nn.Module, inputs: dict[str, tuple[Tensor, dict[int, str]]], path: Path) -> Path:
    examples = tuple(example for example, _ in inputs.values())
    axes = {name: dynamic for name, (_, dynamic) in inputs.items()}
    torch.onnx.export(module.eval(), examples, path, input_names=list(inputs), dynamic_axes=axes, dynamo=False)
    return path


class OneImage(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        self.feeds = iter([{"image": np.ones((1, 3, 64, 64), np.float32)}])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def keep_graph(path: Path, declares_shapes: bool = False) -> None:
    model = onnx.load(path)
    model = onnx.shape_inference.infer_shapes(model) if declares_shapes else model
    onnx.save(model, MODELS / path.name, save_as_external_data=True, location="weights", size_threshold=256)
    (MODELS / "weights").unlink()


def main(scratch: Path) -> None:
    torch.manual_seed(0)
    image = {"image": (torch.ones(2, 3, 64, 64), {0: "batch", 2: "height", 3: "width"})}
    segmenter = export(Segmenter(), image, scratch / "segmenter.onnx")
    keep_graph(segmenter)
    for form in quantization.QuantFormat:
        quantized = scratch / f"segmenter-{form.name.lower()}.onnx"
        quantization.quantize_static(segmenter, quantized, OneImage(), form)
        keep_graph(quantized)

    cache = (torch.ones(2, 2, HEADS, 3, WIDTH // HEADS), {1: "batch", 3: "past"})
    text = {
        "tokens": (torch.ones(2, 5, dtype=torch.long), {0: "batch", 1: "seq"}),
        "attention_mask": (torch.ones(2, 8, dtype=torch.long), {0: "batch", 1: "total"}),
        **{f"past_key_values.{layer}": cache for layer in range(LAYERS)},
    }
    decoder = export(Decoder(), text, scratch / "decoder.onnx")
    keep_graph(decoder)
    quantization.quantize_dynamic(decoder, scratch / "decoder-int8.onnx")
    keep_graph(scratch / "decoder-int8.onnx", declares_shapes=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
