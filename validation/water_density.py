"""Runs inputs/water at 300 K and 1 bar in mdsim and in OpenMM, and compares the two."""

import argparse
import gzip
import importlib.util
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from checks import Check, NotRun, run_checks
from runs import INPUTS, make_parser, run_program

WATER = INPUTS / "water"
TEMPERATURE = 300  # K


def mdsim_averages(
    options: argparse.Namespace, nanoseconds: float, work: Path
) -> dict[str, dict[str, float]]:
    out = work / "water.out"
    command = [options.mdsim, "run", str(WATER / "water.yaml"), f"--out={out}", "--quiet"]
    command += [f"--device={options.device}", f"--set=stages.production.duration={nanoseconds}ns"]
    run_program(command)
    summary = json.loads((out / "summary.json").read_text())
    return dict(summary["stages"]["production"]["averages"])


def openmm_density(nanoseconds: float, work: Path) -> float:
    """The mean density in g/cm^3, from a sample every picosecond after 50 ps of equilibration."""
    import openmm
    from openmm import app, unit

    for name in ("water.prmtop", "water.rst7"):
        (work / name).write_bytes(gzip.decompress((WATER / f"{name}.gz").read_bytes()))
    start = app.AmberInpcrdFile(str(work / "water.rst7"))
    topology = app.AmberPrmtopFile(str(work / "water.prmtop"), periodicBoxVectors=start.boxVectors)
    system = topology.createSystem(app.PME, 0.9 * unit.nanometer, constraints=app.HBonds)
    system.addForce(openmm.MonteCarloBarostat(1, TEMPERATURE))
    integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, 1, 0.002)
    context = openmm.Context(system, integrator)
    context.setPositions(start.positions)
    context.setVelocitiesToTemperature(TEMPERATURE)
    integrator.step(25000)

    mass = sum(system.getParticleMass(k) / unit.dalton for k in range(system.getNumParticles()))
    densities = []
    for _ in range(round(1000 * nanoseconds)):
        integrator.step(500)
        volume = context.getState().getPeriodicBoxVolume() / unit.nanometer**3
        densities.append(1.66053907e-3 * mass / volume)
    return float(np.mean(densities))


def compare(options: argparse.Namespace) -> list[Check]:
    if not importlib.util.find_spec("openmm"):
        return [NotRun("water", "needs the Python package openmm")]
    nanoseconds = 0.1 if options.quick else 1
    with tempfile.TemporaryDirectory() as work:
        averages = mdsim_averages(options, nanoseconds, Path(work))
        expected = openmm_density(nanoseconds, Path(work))
    temperature, density = averages["temperature"], averages["density"]
    return [
        Check("temperature, K", temperature["mean"], TEMPERATURE, 1, temperature["error"]),
        Check(
            "density against OpenMM's",
            density["mean"],
            expected,
            0.003 * expected,
            density["error"],
        ),
    ]


def main() -> int:
    options = make_parser(__doc__).parse_args()
    return run_checks({"water": lambda: compare(options)})


if __name__ == "__main__":
    sys.exit(main())
