"""Draws the curves that cases have recorded, with the published points."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

from checks import Curve
from fluid import cavity, spectral

POINT_COLOUR = "#33383f"


@dataclass
class Plot:
    title: str
    x_label: str
    y_label: str
    source: str
    published: dict[float, float]


PLOTS = {
    "taylor-green": Plot(
        "The Taylor-Green vortex at Re 1600",
        "time",
        "dissipation",
        "High-Order CFD Workshop, 512³",
        {time: dissipation for time, (_, dissipation) in spectral.PUBLISHED.items()},
    ),
    "cavity": Plot(
        "The lid-driven cavity at Re 1000",
        "height",
        "velocity along the lid, on the centre line",
        "Botella and Peyret",
        cavity.PUBLISHED_U,
    ),
}


def draw(name: str, curves: list[Curve], path: Path) -> None:
    plot = PLOTS[name]
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    line_styles = [("#eb6834", 3.5), ("#1f5fb0", 1.3)]
    for curve, (colour, width) in zip(curves, line_styles, strict=False):
        axes.plot(curve.x, curve.y, color=colour, linewidth=width, label=curve.label)
    x, y = zip(*plot.published.items(), strict=True)
    axes.plot(
        x, y, "o", markerfacecolor="white", color=POINT_COLOUR, markersize=5, label=plot.source
    )
    axes.set(title=plot.title, xlabel=plot.x_label, ylabel=plot.y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
    plt.close(figure)
