"""How colours look with each kind of dichromacy, by Machado, Oliveira and Fernandes (2009)."""

import numpy as np

# On linear RGB, at full severity.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
    "tritanopia": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.303900],
    ],
}
# The two matrices of Oklab.
TO_CONES = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
]
TO_LAB = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
]


def seen_with(vision, srgb):
    """Linear RGB (..., 3)."""
    srgb = np.asarray(srgb)
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    return np.clip(linear @ np.transpose(VISIONS[vision]), 0, 1)


def least_difference(vision, colors):
    """Between any two of the colours, in Oklab: black to white is 100, and about 2 just shows."""
    cones = seen_with(vision, [color[:3] for color in colors]) @ np.transpose(TO_CONES)
    lab = 100 * np.cbrt(cones) @ np.transpose(TO_LAB)
    return np.linalg.norm(lab[:, None] - lab, axis=-1)[np.triu_indices(len(lab), 1)].min()
