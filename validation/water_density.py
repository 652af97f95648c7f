"""Runs inputs/water at 300 K and 1 bar in mdsim and in OpenMM, and compares the two."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit

from runs import Check, judge, make_parser

INPUTS = Path(__file__).resolve().parents[1] / "inputs/water"
KELVIN = 300


def run_mdsim(
    options: argparse.Namespace, nanoseconds: float, work: Path
) -> dict[str, dict[str, float]]:
    out = work / "water.out"
    command = [options.mdsim, "run", str(INPUTS / "water.yaml"), f"--out={out}", "--quiet"]
    command += [f"--device={options.device}", f"--set=stages.production.duration={nanoseconds}ns"]
    subprocess.run(command, check=True)
    summary = json.loads((out / "summary.json").read_text())
    return dict(summary["stages"]["production"]["averages"])


def run_openmm(nanoseconds: float, work: Path) -> dict[str, float]:
    """The density in g/cm^3, with its error from twenty blocks."""
    for name in ("water.prmtop", "water.rst7"):
        (work / name).write_bytes(gzip.decompress((INPUTS / f"{name}.gz").read_bytes()))
    start = app.AmberInpcrdFile(str(work / "water.rst7"))
    topology = app.AmberPrmtopFile(str(work / "water.prmtop"), periodicBoxVectors=start.boxVectors)
    system = topology.createSystem(app.PME, 0.9 * unit.nanometer, constraints=app.HBonds)
    system.addForce(openmm.MonteCarloBarostat(1, KELVIN))
    integrator = openmm.LangevinMiddleIntegrator(KELVIN, 1, 0.002)
    context = openmm.Context(system, integrator)
    context.setPositions(start.positions)
    context.setVelocitiesToTemperature(KELVIN)
    integrator.step(25000)

    amu = sum(system.getParticleMass(k) / unit.dalton for k in range(system.getNumParticles()))
    densities = []
    for _ in range(round(1000 * nanoseconds)):
        integrator.step(500)
        volume = context.getState().getPeriodicBoxVolume() / unit.nanometer**3
        densities.append(1.66053907e-3 * amu / volume)
    blocks = [block.mean() for block in np.array_split(np.array(densities), 20)]
    return {"mean": float(np.mean(blocks)), "error": float(np.std(blocks, ddof=1) / np.sqrt(20))}


def compare(options: argparse.Namespace) -> list[Check]:
    nanoseconds = 0.1 if options.quick else 1
    with tempfile.TemporaryDirectory() as work:
        ours = run_mdsim(options, nanoseconds, Path(work))
        theirs = run_openmm(nanoseconds, Path(work))["mean"]
    heat, density = ours["temperature"], ours["density"]
    return [
        Check("temperature, K", heat["mean"], KELVIN, 1, heat["error"]),
        Check(
            "density against OpenMM's", density["mean"], theirs, 0.003 * theirs, density["error"]
        ),
    ]


if __name__ == "__main__":
    sys.exit(judge(compare, [make_parser(__doc__).parse_args()]))
