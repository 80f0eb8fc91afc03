"""Crops a folder of screenshots into docs/images.

Those named like heist.007.250 are a GIF's frames, with their number and their milliseconds.
"""

import sys
from itertools import groupby
from pathlib import Path

from checkout import ROOT
from PIL import Image

IMAGES = ROOT / "docs" / "images"
VIEWPORT = (0, 80, 1600, 976)  # of the window, without its headers and status bar
GIF_WIDTH = 960


def save_gif(frames: list[Image.Image], milliseconds: list[int], path: Path) -> None:
    width, height = GIF_WIDTH, GIF_WIDTH * frames[0].height // frames[0].width
    frames = [frame.resize((width, height), Image.Resampling.LANCZOS) for frame in frames]
    # One palette for all, so that each frame stores only what changed.
    strip = Image.new("RGB", (width, height * len(frames)))
    for number, frame in enumerate(frames):
        strip.paste(frame, (0, height * number))
    palette = strip.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0)


def main(folder: Path) -> None:
    for name, group in groupby(sorted(folder.glob("*.png")), lambda path: path.name.split(".")[0]):
        paths = list(group)
        frames = [Image.open(path).convert("RGB").crop(VIEWPORT) for path in paths]
        if len(frames) > 1:
            milliseconds = [int(path.stem.split(".")[-1]) for path in paths]
            save_gif(frames, milliseconds, IMAGES / f"{name}.gif")
        else:
            frames[0].save(IMAGES / f"{name}.jpg", quality=82, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
