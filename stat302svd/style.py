"""The look that the course's figures share."""

lazy import seaborn as sns  # slow to import, and only the theme needs it

# The first three colours of the palette, so "C0", "C1" and "C2" name them too.
U_COLOR, D_COLOR, V_COLOR = "#0173b2", "#de8f05", "#029e73"
INK, GREY = "#262626", "#6b6b6b"
SIGNED_COLORMAP = "RdBu_r"


def use_style() -> None:
    """Switch matplotlib to the course's theme: large type and a colour-blind safe palette.

    Afterwards the colours "C0", "C1" and "C2" are the blue of U, the orange of D and the green
    of V. `matplotlib.rcdefaults()` switches back.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> use_style()
    >>> plt.rcParams["axes.spines.top"]
    False
    """
    sns.set_theme(
        style="ticks",
        palette="colorblind",
        font="DejaVu Sans",  # comes with matplotlib, so labels take the same room everywhere
        font_scale=1.15,
        rc={
            "figure.figsize": (9, 4.5),
            "figure.dpi": 100,
            "figure.constrained_layout.use": True,
            "figure.titleweight": "bold",
            "figure.titlesize": 15,
            "axes.titlesize": 15,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "lines.linewidth": 2.2,
            "image.cmap": "viridis",
        },
    )
