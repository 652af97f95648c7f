"""Natural convection in a cavity: de Vahl Davis, Int. J. Numer. Methods Fluids 3, 249 (1983)."""

from functools import partial

from checks import Check, relative_check
from fluid.launch import Cases, Fluidsim, unit_box

PRANDTL = 0.71
# For each log10(Ra): the mean Nusselt number, and the highest speed in units of the thermal
# diffusivity over the side length.
PUBLISHED = {3: (1.118, 3.697), 4: (2.243, 19.617), 5: (4.519, 68.59), 6: (8.800, 219.36)}


def check_nusselt(log_ra: int, cells: int, fluidsim: Fluidsim) -> list[Check]:
    expected, speed = PUBLISHED[log_ra]
    buoyancy = {"gravity": [0, -PRANDTL * 10**log_ra], "expansion": 1, "reference": 1.5}
    deck = {
        "units": "none",
        "fluid": {"viscosity": PRANDTL},
        "domain": unit_box(cells, cells),
        "reference": {"velocity": speed},
        "solver": {"mach": 0.1 if log_ra > 3 else 0.02},
        "temperature": {"diffusivity": 1, "initial": "2 - x", "buoyancy": buoyancy},
        "boundaries": {
            "x-": {"type": "wall", "temperature": 2},
            "x+": {"type": "wall", "temperature": 1},
            "y-": "wall",
            "y+": "wall",
        },
        "stages": [{"name": "settle", "duration": 1 / expected}],
    }
    log = fluidsim.run(deck).log
    name = f"Ra 1e{log_ra}, {cells}^2: Nusselt number"
    return [
        relative_check(f"{name}, hot", log["x-.nusselt"][-1], expected, 0.01),
        relative_check(f"{name}, cold", -log["x+.nusselt"][-1], expected, 0.01),
    ]


FULL: Cases = {
    f"ra1e{log_ra}": partial(check_nusselt, log_ra, cells)
    for log_ra, cells in ((3, 64), (4, 64), (5, 128), (6, 192))
}
COARSE: Cases = {f"ra1e{log_ra}": partial(check_nusselt, log_ra, 40) for log_ra in (3, 4)}
