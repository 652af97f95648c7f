"""The lid-driven cavity at Re 1000, against Botella and Peyret, Comput. Fluids 27, 421 (1998)."""

from functools import partial

from checks import Check, Curve
from fluid.launch import Cases, Fluidsim, unit_box

# Their tables 9 and 10, mirrored so that the lid moves along +x. They give u(y) on the line
# x = 0.5, and v(x) on the line y = 0.5.
PUBLISHED_U = {
    0.0547: -0.18129,
    0.0625: -0.20233,
    0.0703: -0.22290,
    0.1016: -0.30046,
    0.1719: -0.38857,
    0.2813: -0.28037,
    0.4531: -0.10820,
    0.5000: -0.06206,
    0.6172: 0.05702,
    0.7344: 0.18867,
    0.8516: 0.33722,
    0.9531: 0.47233,
    0.9609: 0.51693,
    0.9688: 0.58084,
    0.9766: 0.66442,
}
PUBLISHED_V = {
    0.0625: 0.28071,
    0.0703: 0.29627,
    0.0781: 0.30991,
    0.0938: 0.33304,
    0.1563: 0.37692,
    0.2266: 0.33399,
    0.2344: 0.32536,
    0.5000: 0.02580,
    0.8047: -0.32021,
    0.8594: -0.42645,
    0.9063: -0.52644,
    0.9453: -0.41038,
    0.9531: -0.35532,
    0.9609: -0.29369,
    0.9688: -0.22792,
}


def check_centrelines(cells: int, tolerance: float, fluidsim: Fluidsim) -> list[Check]:
    """Checks every published point, and reports the worst of each centreline."""
    walls = dict.fromkeys(["x-", "x+", "y-"], "wall")
    lines = {
        "u": {"points": [[0.5, y] for y in PUBLISHED_U]},
        "v": {"points": [[x, 0.5] for x in PUBLISHED_V]},
    }
    middle = {"line": {"from": [0.5, 0], "to": [0.5, 1]}}
    deck = {
        "units": "none",
        "fluid": {"viscosity": 0.001},
        "domain": unit_box(cells, cells),
        "reference": {"velocity": 1},
        "boundaries": {**walls, "y+": {"type": "wall", "velocity": [1, 0]}},
        "stages": [{"name": "settle", "duration": 80}],
        "output": {"samples": lines | {"middle": middle}},
    }
    samples = fluidsim.run(deck).samples
    checks = []
    for name, column, table in (("u", "velocity_x", PUBLISHED_U), ("v", "velocity_y", PUBLISHED_V)):
        points = [
            Check(f"cavity, {cells}^2: {name} at {position}", found, table[position], tolerance)
            for position, found in zip(table, samples[name][column], strict=True)
        ]
        checks.append(max(points, key=lambda point: (not point.passes, point.deviation)))
    profile = samples["middle"]
    checks[0].curve = Curve.rounded(
        "cavity", f"fluidsim, {cells}²", profile["y"], profile["velocity_x"]
    )
    return checks


FULL: Cases = {"re1000": partial(check_centrelines, 256, 0.005)}
COARSE: Cases = {"re1000": partial(check_centrelines, 80, 0.02)}
