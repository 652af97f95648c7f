"""The validation cases of fluidsim, with one module for each topic.

A module has two sets of cases by name: FULL, and the COARSE ones that the test suite runs. A case
takes a Fluidsim and returns its checks.
"""

from fluid import (
    ahmed,
    cavity,
    convection,
    convergence,
    cylinder,
    spectral,
    spheres,
    storage,
    turbulence,
)
from fluid.launch import Cases

TOPICS = {
    "convergence": convergence,
    "cavity": cavity,
    "cylinder": cylinder,
    "spheres": spheres,
    "convection": convection,
    "turbulence": turbulence,
    "ahmed": ahmed,
    "storage": storage,
    "spectral": spectral,
}


def cases(coarse: bool) -> Cases:
    """All cases, with names of the form TOPIC/CASE."""
    return {
        f"{topic}/{name}": case
        for topic, module in TOPICS.items()
        for name, case in (module.COARSE if coarse else module.FULL).items()
    }
