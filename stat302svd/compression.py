"""Low-rank approximations of a picture."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from PIL import Image

from .decompose import Terms, decompose, singular_values
from .matrix import check_rank
from .photos import as_pixels, size_within

# Only a display needs matplotlib.
lazy from .frames import capture, encode
lazy from .pictures import show_images


@dataclass(frozen=True, repr=False, eq=False)
class ImageApprox:
    """A picture rebuilt from `k` layers. It displays with a caption; see `img_approx`."""

    k: int
    energy: float
    storage: float
    factors: list[Terms]  # U, d, Vt of each channel

    @cached_property
    def pixels(self) -> np.ndarray:
        """The approximation, clipped to [0, 1]."""
        return np.asarray(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        U, _, Vt = self.factors[0]
        planes = np.empty((len(self.factors), len(U), Vt.shape[1]))
        for plane, (U, d, Vt) in zip(planes, self.factors, strict=True):
            np.matmul(U[:, : self.k] * d[: self.k], Vt[: self.k], out=plane)
        planes.clip(0, 1, out=planes)
        return np.asarray(planes[0] if len(planes) == 1 else np.moveaxis(planes, 0, -1), dtype)

    def shrunk(self, max_side: int) -> ImageApprox:
        """A smaller copy. Shrinking is linear, so shrinking each u and v shrinks their product."""
        U, _, Vt = self.factors[0]
        width, height = size_within(Vt.shape[1], len(U), max_side)
        if (height, width) == (len(U), Vt.shape[1]):
            return self
        k = self.k
        factors = [
            (resize(U[:, :k], k, height), d, resize(Vt[:k], width, k)) for U, d, Vt in self.factors
        ]
        return replace(self, factors=factors)

    def __repr__(self) -> str:
        return f"rank {self.k}: {self.energy:.2%} of the energy, {self.storage:.1%} of the numbers"

    def _repr_jpeg_(self) -> str:
        return Gallery([self])._repr_jpeg_()


def resize(values: np.ndarray, width: int, height: int) -> np.ndarray:
    image = Image.fromarray(values.astype(np.float32))
    return np.asarray(image.resize((width, height), Image.Resampling.LANCZOS), float)


class Gallery(list[ImageApprox]):
    """A list of approximations that displays as a grid."""

    def _repr_jpeg_(self) -> str:
        titles = [f"rank {a.k}, storage {a.storage:.1%}\nenergy {a.energy:.2%}" for a in self]
        return encode(capture(lambda: show_images(self, titles)), "JPEG")


def img_approx(img: Any, k: Any = None, *, energy: float | None = None) -> Any:
    """Approximate a picture by its first `k` layers, a colour picture channel by channel.

    Parameters
    ----------
    img : path, array or Pillow image
        It is analysed at full size. Only the displayed copy is shrunk.
    k : int or list of int
        The rank. A list gives a gallery, from one decomposition.
    energy : float
        In place of `k`: use the lowest rank that keeps this share of the energy, such as 0.998.
        The channels of a colour picture pool their energy and share one rank.

    Returns
    -------
    ImageApprox, or a list of them
        It displays as a captioned picture, and has `.pixels` (clipped to [0, 1]), `.k`,
        `.energy`, and `.storage`: the numbers kept over the numbers in the original,
        k(n + p + 1)/np.

    Examples
    --------
    >>> from stat302svd import load
    >>> img_approx(load("camera"), energy=0.998)
    rank 85: 99.80% of the energy, 33.2% of the numbers
    """
    if (k is None) == (energy is None):
        raise ValueError("Give one of k and energy: img_approx(img, 20), or energy=0.998.")
    if energy is not None and not (isinstance(energy, Real) and 0 < energy <= 1):
        raise ValueError(f"energy is {energy!r}. Give a share above 0 and up to 1, such as 0.998.")
    pixels = as_pixels(img)
    n, p = pixels.shape[:2]
    channels = np.moveaxis(np.atleast_3d(pixels), -1, 0)
    total = np.einsum("cij,cij->", channels, channels)

    def energies(spectra: list[np.ndarray]) -> np.ndarray:
        kept = np.square(spectra).sum(axis=0).cumsum()
        return np.minimum(kept / total, 1) if total else np.ones_like(kept)  # black loses nothing

    def layers(rank: int) -> list[Terms]:
        return [decompose(np.ascontiguousarray(channel), rank) for channel in channels]

    factors: list[Terms] = []
    if energy is not None:
        factors = layers(1 + min(n, p) // 16)  # usually enough, and far quicker than every σ
        reached = energies([d for _, d, _ in factors])
        if reached[-1] < energy - 1e-13:
            reached = energies([singular_values(np.ascontiguousarray(c)) for c in channels])
        k = int(np.sum(reached[:-1] < energy - 1e-13)) + 1
    ranks = [check_rank(rank, min(n, p)) for rank in (k if np.ndim(k) else [k])]
    if not ranks:
        raise ValueError("The list of ranks is empty. Give at least one, such as [1, 5, 25].")
    if not factors or len(factors[0][1]) < max(ranks):
        factors = layers(max(ranks))
    kept = energies([d for _, d, _ in factors])
    results = [
        ImageApprox(r, float(kept[r - 1]), r * (n + p + 1) / (n * p), factors) for r in ranks
    ]
    return Gallery(results) if np.ndim(k) else results[0]
