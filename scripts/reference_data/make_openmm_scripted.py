"""Writes tests/data/openmm/scripted: Systems that are built force by force, as scripts do it."""

import itertools
from typing import Any

import numpy as np
import openmm
from make_openmm import EDGE, OPENMM, SUMS, evaluate
from references import write_packed, write_reference

FOLDER = OPENMM / "scripted"
COUNT = 27
CHARGES = [0.4, -0.7, 0.3] * 9
SIGMAS = [0.3, 0.34, 0.25] * 9
EPSILONS = [0.5, 0.8, 0.1] * 9
EXCLUDED = [(0, 1), (3, 4)]


def new_system(massless: tuple[int, ...] = ()) -> Any:
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*EDGE * np.eye(3))
    for i in range(COUNT):
        system.addParticle(0 if i in massless else 40)
    return system


def standard_force(charge: float = 1, depth: float = 1, method: str = "PME") -> Any:
    force = openmm.NonbondedForce()
    force.setNonbondedMethod(getattr(force, method))
    force.setCutoffDistance(1.1)
    force.setUseDispersionCorrection(False)
    for q, sigma, epsilon in zip(CHARGES, SIGMAS, EPSILONS, strict=True):
        force.addParticle(charge * q, sigma, depth * epsilon)
    for i, j in EXCLUDED:
        force.addException(i, j, -0.1 * charge, 0.5, 0.2 * depth)
    return force


def custom_force(energy: str, method: str) -> Any:
    force = openmm.CustomNonbondedForce(energy)
    force.setNonbondedMethod(getattr(force, method))
    force.setCutoffDistance(1.1)
    for name in ("q", "s", "e"):
        force.addPerParticleParameter(name)
    for values in zip(CHARGES, SIGMAS, EPSILONS, strict=True):
        force.addParticle(values)
    for pair in EXCLUDED:
        force.addExclusion(*pair)
    return force


def save(name: str, system: Any, *forces: Any) -> None:
    for force in forces:
        system.addForce(force)
    grid = np.array(list(itertools.product(range(3), repeat=3)))
    places = (grid + 0.5) * EDGE / 3 + np.random.default_rng(1).uniform(-0.2, 0.2, (COUNT, 3))
    result, state = evaluate(system, places)
    # A CustomBondForce may hold a spring or a pair.
    result.sums = {"all": [*SUMS["springs"], *SUMS["nonbonded"]]}
    write_packed(FOLDER / f"{name}.xml.gz", openmm.XmlSerializer.serialize(system))
    write_packed(FOLDER / "grid.state.xml.gz", openmm.XmlSerializer.serialize(state))
    deck = {"system": {"topology": f"{name}.xml.gz", "coordinates": "grid.state.xml.gz"}}
    is_periodic = system.usesPeriodicBoundaryConditions()
    tight = {"forces": {"electrostatics": {"tolerance": 1e-7}}} if is_periodic else {}
    write_reference(FOLDER / name, deck | tight, result)


def make_long_bonds() -> None:
    """Each spans more than half the box. One force takes the nearest image, and two don't."""
    direct, periodic = openmm.HarmonicBondForce(), openmm.HarmonicBondForce()
    direct.addBond(0, 2, 1.5, 100)
    direct.addBond(2, 26, 0.4, 5)
    periodic.addBond(6, 8, 0.5, 70)
    periodic.addBond(0, 26, 0.5, 20)
    periodic.setUsesPeriodicBoundaryConditions(True)
    custom = openmm.CustomBondForce("0.5*k*(r-r0)^2")
    custom.addGlobalParameter("k", 30)
    custom.addPerBondParameter("r0")
    custom.addBond(4, 22, [1.1])
    save("long_bonds", new_system(), standard_force(), direct, periodic, custom)


def make_split() -> None:
    """Charges in one force, and Lennard-Jones terms in three others and in single pairs."""
    charges = standard_force(depth=0)
    charges.addGlobalParameter("scale", 0.5)
    for particle, change in ((5, 0.2), (7, -0.2)):
        charges.addParticleParameterOffset("scale", particle, change, 0, 0)
    between = custom_force("4*w*sqrt(e1*e2)*x*(x-1); x=((s1+s2)/2/r)^6", "CutoffPeriodic")
    between.addGlobalParameter("w", 3)
    between.addInteractionGroup(range(12), range(9, COUNT))
    repulsion = custom_force("s1*s2*1e-3/r^12", "CutoffPeriodic")
    pairs = openmm.CustomBondForce("138.935456*q/r - c/r^6")
    for name in ("q", "c"):
        pairs.addPerBondParameter(name)
    pairs.addBond(12, 13, [0.1, 0.3])
    lennard_jones = standard_force(charge=0, method="CutoffPeriodic")
    save("split", new_system(), lennard_jones, between, charges, repulsion, pairs)


def make_fixed() -> None:
    """In vacuum, with particles of no mass, and with the charges in a custom force."""
    system = new_system(massless=(0, 1, 13))
    system.addConstraint(0, 1, 0.5)
    coulomb = custom_force("138.935456*q1*q2/r", "NoCutoff")
    save("fixed", system, standard_force(charge=0, method="NoCutoff"), coulomb)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    make_long_bonds()
    make_split()
    make_fixed()
