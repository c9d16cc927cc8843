"""Helpers for a course on the singular value decomposition and principal component analysis."""

# Each module is imported when its name is first used.
lazy from .answers import check
lazy from .biplots import biplot
lazy from .components import pca
lazy from .compression import img_approx
lazy from .datasets import load
lazy from .decompose import svd
lazy from .labels import label_points
lazy from .lowrank import energy_df, svd_approx
lazy from .photos import read_image
lazy from .pictures import show_images, show_svd
lazy from .scree import screeplot
lazy from .sliders import flipbook, rank_slider
lazy from .style import use_style
lazy from .tables import read_table

__all__ = [
    "biplot",
    "check",
    "energy_df",
    "flipbook",
    "img_approx",
    "label_points",
    "load",
    "pca",
    "rank_slider",
    "read_image",
    "read_table",
    "screeplot",
    "show_images",
    "show_svd",
    "svd",
    "svd_approx",
    "use_style",
]
