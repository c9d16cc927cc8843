"""Turn a picture file, a Pillow image or an array into pixels between 0 and 1."""

import io
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps

MAX_MEGAPIXELS = 120
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP"]


def read_image(path: str | os.PathLike[str], *, max_side: int | None = None) -> np.ndarray:
    """Read a picture as a photo viewer shows it: upright, and on white where it is transparent.

    Parameters
    ----------
    path : str or Path
        A JPEG, PNG, HEIC, WebP, TIFF, GIF or BMP file of up to 120 megapixels.
    max_side : int, optional
        Shrink the picture until neither side is longer than this many pixels.

    Returns
    -------
    ndarray
        Floats in [0, 1]: height × width if grey, height × width × 3 if colour.

    Examples
    --------
    >>> from stat302svd.course import bundled
    >>> read_image(bundled("data") / "coffee.png", max_side=150).shape
    (100, 150, 3)
    """
    path = Path(path).expanduser()
    if max_side is not None and not (isinstance(max_side, int | np.integer) and max_side >= 1):
        raise ValueError(f"max_side must be a number of pixels, such as 1000, not {max_side!r}.")
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.absolute()}. Check its name and folder.")
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit applies
        try:
            heic = pillow_heif.is_supported(file)
            image = pillow_heif.HeifImageFile(file) if heic else Image.open(file, formats=FORMATS)
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:  # known before any decoding
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            return from_pillow(image, max_side)
        except Image.DecompressionBombError:
            cause = f"is over the limit of {MAX_MEGAPIXELS} megapixels. Save a smaller copy"
        except Image.UnidentifiedImageError:
            cause = f"is not a picture in a known format: HEIC, {', '.join(FORMATS)}"
        except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
            cause = f"is damaged or cut short ({str(error).strip()}). Copy or export it again"
    raise ValueError(f"{path.name} {cause}.")


def from_pillow(image: Image.Image, max_side: int | None = None) -> np.ndarray:
    """Give the pixels of an image in any of Pillow's modes."""
    if image.mode.startswith(("I", "F")):  # 16-bit, 32-bit or floating-point grey
        values = np.nan_to_num(np.asarray(image), posinf=0, neginf=0)
        low, high = min(float(values.min()), 0), max(float(values.max()), 1)
        white = white_level(values)  # with no usual scale, the brightest pixel is white
        pixels = np.clip(values / white, 0, 1) if white else (values - low) / (high - low)
        if max_side is None:
            return pixels.astype(float, copy=False)
        image = Image.fromarray(pixels.astype(np.float32))
    else:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        profile = image.info.get("icc_profile")
        if image.has_transparency_data:
            layer = image.convert("RGBA")
            image = Image.new(mode, image.size, "white")
            image.paste(layer, mask=layer)
        if profile and image.mode in ("RGB", "CMYK"):
            image = to_srgb(image, profile)
        image = image if image.mode == mode else image.convert(mode)
    if max_side is not None:
        image = shrink(image, max_side)
    pixels = np.asarray(image)
    if pixels.ndim == 3:  # keep each channel in one piece, as its SVD needs
        return np.divide(pixels.transpose(2, 0, 1), 255, order="C").transpose(1, 2, 0)
    return pixels.clip(0, 1).astype(float) if image.mode == "F" else pixels / 255


def shrink(image: Image.Image, max_side: int) -> Image.Image:
    size = size_within(*image.size, max_side)
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)


def size_within(width: int, height: int, max_side: int) -> tuple[int, int]:
    """Pillow's own thumbnail() would round the short side of a thin strip down to nothing."""
    factor = min(1, max_side / max(width, height))
    return max(1, round(width * factor)), max(1, round(height * factor))


def to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """Apply a colour profile, such as a phone's Display P3. Like a viewer, ignore a broken one."""
    try:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source):
            return image
        target = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, source, target, outputMode="RGB") or image
    except ImageCms.PyCMSError:
        return image


def white_level(values: np.ndarray) -> int | None:
    """Give the number that stands for white, or None if the values are on no usual scale."""
    if values.dtype.kind == "u" and values.itemsize <= 2:
        return int(np.iinfo(values.dtype).max)
    low, high = values.min(), values.max()
    if values.dtype.kind != "f":
        return None if low < 0 or high > 255 else 255 if high > 1 else 1
    # Noise carries single pixels well outside the scale, but hardly moves their mean.
    mean = values.mean(dtype=float)
    if low > -5 and high < 6 and mean < 1.25:
        return 1
    return 255 if low > -500 and 16 < high < 750 and mean < 260 else None


def as_pixels(img: Any) -> np.ndarray:
    """Give a path, Pillow image or array as float64 pixels, (h, w) or (h, w, 3), with 1 for white.

    Floats a little outside [0, 1] pass unclipped. The result may be `img` itself: do not modify it.

    Examples
    --------
    >>> as_pixels([[0, 51], [102, 255]]).tolist()
    [[0.0, 0.2], [0.4, 1.0]]
    """
    if isinstance(img, str | os.PathLike):
        return read_image(img)
    if isinstance(img, Image.Image):
        return from_pillow(ImageOps.exif_transpose(img) or img)
    try:
        values = np.asarray(img)
        values = values if values.dtype.kind in "buif" else values.astype(str).astype(float)
    except TypeError, ValueError:
        raise ValueError("A picture must be a path, an image or an array of numbers.") from None
    if not values.size or values.ndim < 2 or values.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError(
            "A picture has shape (height, width), or (height, width, 3) in colour, and is not "
            f"empty. This array has shape {values.shape}."
        )
    if not np.isfinite([values.min(), values.max()]).all():
        row, column = np.argwhere(~np.isfinite(values))[0][:2]
        raise ValueError(
            f"The picture has a missing (NaN) or infinite value at row {row}, column {column}. "
            "Fill such pixels first, for example with np.nan_to_num(img, posinf=1, neginf=0)."
        )
    if (white := white_level(values)) is None:
        raise ValueError(
            f"The pixels run from {values.min():g} to {values.max():g}, which is neither the 0–1 "
            "nor the 0–255 scale. Rescale them: (img - img.min()) / (img.max() - img.min())."
        )
    pixels = np.asarray(values, float) if white == 1 else np.divide(values, white, dtype=float)
    if pixels.shape[2:] == (4,):  # the last channel is opacity
        pixels = 1 - (1 - pixels[..., :3]) * pixels[..., 3:]
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels
