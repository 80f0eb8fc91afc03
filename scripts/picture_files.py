"""Crops a folder of screenshots into docs/images. Those named like drag.07 are a GIF's frames."""

import sys
from itertools import groupby
from pathlib import Path

from checkout import ROOT
from PIL import Image

IMAGES = ROOT / "docs" / "images"
VIEWPORT = (0, 80, 1600, 976)  # of the window, without its headers and status bar
GIF_WIDTH, FRAME_MS, HOLD_MS = 960, 140, 900


def save_gif(frames: list[Image.Image], path: Path) -> None:
    """It plays there and back."""
    size = GIF_WIDTH, GIF_WIDTH * frames[0].height // frames[0].width
    frames = [frame.resize(size, Image.Resampling.LANCZOS) for frame in frames]
    # One palette for all, so that each frame stores only what changed.
    palette = frames[0].quantize(255, Image.Quantize.FASTOCTREE)
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    one_way = [HOLD_MS] + [FRAME_MS] * (len(frames) - 2)
    rest = frames[1:] + frames[-2:0:-1]
    frames[0].save(path, save_all=True, append_images=rest, duration=one_way * 2, loop=0)


def main(folder: Path) -> None:
    for name, paths in groupby(sorted(folder.glob("*.png")), lambda path: path.name.split(".")[0]):
        frames = [Image.open(path).convert("RGB").crop(VIEWPORT) for path in paths]
        if len(frames) > 1:
            save_gif(frames, IMAGES / f"{name}.gif")
        else:
            frames[0].save(IMAGES / f"{name}.jpg", quality=82, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
