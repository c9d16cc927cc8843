"""The matrices that are timed. A seed draws the sizes and ranks of all but the real ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from stat302svd import load

type Case = tuple[str, Any, int | None]  # what it is, the data, k


class Maker:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def near(self, size: int) -> int:
        return round(size * self.rng.uniform(0.75, 1.25))

    def noise(self, n: int, p: int) -> np.ndarray:
        """A flat spectrum: the hardest kind for Lanczos."""
        return self.rng.standard_normal((self.near(n), self.near(p)))

    def factors(self, n: int, p: int) -> np.ndarray:
        """Thirty factors of falling strength under noise, in columns of unequal mean and unit."""
        X = self.noise(n, p)
        n, p = X.shape
        strengths = 3 / np.arange(1, 31)
        X += self.rng.standard_normal((n, 30)) * strengths @ self.rng.standard_normal((30, p))
        return (X + self.rng.uniform(0, 10, p)) * self.rng.uniform(0.5, 2, p)

    def photo(self, n: int, p: int, name: str = "coffee") -> np.ndarray:
        return enlarged_photo(self.near(n), self.near(p), "L", name) / 255


def enlarged_photo(n: int, p: int, mode: str, name: str = "coffee") -> np.ndarray:
    """One of the course's photos at a camera's size, with sensor noise, in 8 bits."""
    picture = Image.fromarray((255 * load(name)).round().astype(np.uint8)).convert(mode)
    pixels = np.asarray(picture.resize((p, n), Image.Resampling.BICUBIC))
    noise = 2 * np.random.default_rng(0).standard_normal(pixels.shape, dtype=np.float32)
    return (pixels + noise).round().clip(0, 255).astype(np.uint8)


def faces() -> np.ndarray:
    return load("faces")["images"].reshape(400, -1)


def approx_cases(make: Maker) -> Iterator[Case]:
    yield "movies", load("movies").to_numpy(float), 2
    yield "camera", load("camera"), make.near(10)
    yield "gravel", load("gravel"), make.near(100)
    yield "faces", faces(), make.near(40)
    photo = make.photo(2000, 2700)
    for k in (5, 40, 200):
        yield "photo", photo, make.near(k)
    yield "noise", make.noise(1500, 1200), make.near(20)
    yield "factors", make.factors(50_000, 150), make.near(10)
    yield "factors", make.factors(200, 20_000), make.near(20)
    # PROPACK at its best: a few terms of a matrix that fits in the cache.
    yield "photo", make.photo(1100, 1400), make.near(6)
    yield "factors", make.factors(1500, 1200), make.near(4)


def few_terms_cases(make: Maker) -> Iterator[Case]:
    """Where `svd_approx` is hardest pressed: 2 to 15 terms of about 0.5 to 6 million numbers."""
    for side in np.geomspace(800, 2200, 10).round():
        for name in ("coffee", "camera", "gravel", "factors"):
            X = make.factors(side, side) if name == "factors" else make.photo(side, side, name)
            yield name, X, int(make.rng.integers(2, 16))


def awkward_cases(make: Maker) -> Iterator[Case]:
    """Repeated and giant singular values, which cost extra work to vouch for."""
    tile, table = make.photo(700, 800), make.factors(1500, 1200)
    mirrored = tile[:, ::-1]
    matrices = {
        "photo, mirrored": np.block([[tile, mirrored], [tile[::-1], mirrored[::-1]]]),
        "photo, each σ twice": np.block([[tile, mirrored], [-tile[::-1], mirrored[::-1]]]),
        "factors + 1,000": table + 1e3,
        "factors + 1,000,000": table + 1e6,
        "factors, one column × 1,000,000": table * np.r_[1e6, np.ones(table.shape[1] - 1)],
    }
    for name, X in matrices.items():
        for k in (5, 10):
            yield name, X, k


def energy_cases(make: Maker) -> Iterator[Case]:
    yield "movies", load("movies").to_numpy(float), None
    yield "camera", load("camera"), None
    yield "faces", faces(), None
    yield "leukaemia", load("leukaemia").to_numpy(float), None
    yield "photo", make.photo(1800, 2400), None
    yield "noise", make.noise(1200, 1200), None
    yield "factors", make.factors(50_000, 150), None
    yield "factors", make.factors(200, 20_000), None


def pca_cases(make: Maker) -> Iterator[Case]:
    yield "usarrests", load("usarrests"), None
    yield "leukaemia", load("leukaemia"), None
    yield "faces", faces(), make.near(40)
    yield "factors", make.factors(100_000, 50), None
    yield "factors", make.factors(50_000, 150), make.near(5)
    yield "factors, unscaled", make.factors(100_000, 50), make.near(5)
    yield "factors", make.factors(3000, 2000), make.near(5)
    yield "noise", make.noise(2000, 600), None
    yield "factors", make.factors(200, 20_000), make.near(10)
    yield "factors, unscaled", make.factors(200, 10_000), None
