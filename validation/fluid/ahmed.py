"""The Ahmed body of inputs/ahmed at Re 1e6: its stability, and its drag against the experiment.

The drag checks fail, because there is no wall model and no grid here resolves the boundary layer.
The coarse case checks only stability.
"""

from functools import partial

from checks import AtLeast, Check
from fluid.launch import Cases, Fluidsim
from runs import INPUTS, Table
from support.timeseries import mean_and_error

# In m and m/s, as in the deck.
BODY_LENGTH, INLET_SPEED, TUNNEL_SIZE = 1.044, 14.4, (4.8, 1.92, 1.28)
# With a slant of 25 degrees, at Re 4.3e6: Ahmed, Ramm and Faltin, SAE paper 840300 (1984).
MEASURED_DRAG = 0.285
DRAG_TOLERANCE = 0.1 * MEASURED_DRAG


def run_tunnel(cell_size_mm: int, fluidsim: Fluidsim) -> Table:
    cells = [round(1000 * side / cell_size_mm) for side in TUNNEL_SIZE]
    overrides = [f"domain.cells={cells}", "solver.collision=cumulant"]
    overrides.append("output={log: {every: 2 ms}}")
    return fluidsim.run(INPUTS / "ahmed/ahmed.yaml", *(f"--set={each}" for each in overrides)).log


def check_log(cell_size_mm: int, log: Table, with_drag: bool) -> list[Check]:
    """The drag is averaged after the flow has travelled five body lengths."""
    lengths_travelled = log["time"] * INLET_SPEED / BODY_LENGTH
    name = f"Ahmed, cumulant, {cell_size_mm} mm"
    checks = [
        AtLeast(f"{name}: body lengths travelled", lengths_travelled[-1], 10, 0),
        Check(f"{name}: top speed", log["max_speed"].max() / INLET_SPEED, 2, 1),
    ]
    if with_drag:
        drag, error = mean_and_error(log["car.drag_coefficient"][lengths_travelled > 5])
        checks.append(Check(f"{name}: drag", drag, MEASURED_DRAG, DRAG_TOLERANCE, error))
    return checks


def check_tunnel(cell_size_mm: int, with_drag: bool, fluidsim: Fluidsim) -> list[Check]:
    return check_log(cell_size_mm, run_tunnel(cell_size_mm, fluidsim), with_drag)


FULL: Cases = {f"{size}mm": partial(check_tunnel, size, True) for size in (16, 10)}
COARSE: Cases = {"stability-80mm": partial(check_tunnel, 80, False)}
