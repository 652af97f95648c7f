"""Decks for the tests of variables and biases."""

import numpy as np

from runner import ROOT

ALANINE = f"""\
seed: 1
system:
  topology: {ROOT}/inputs/alanine/alanine.prmtop.gz
  coordinates: {ROOT}/inputs/alanine/alanine.rst7.gz
  box: none
variables:
  phi: {{type: dihedral, groups: [index 4, index 6, index 8, index 14]}}
  ends: {{type: distance, groups: [index 1, index 18]}}
stages:
  - name: a
    steps: 200
    timestep: 2 fs
    thermostat: {{type: langevin, temperature: 300 K}}
output: {{log: {{every: 10 steps}}}}
"""

# A constant force on an expression makes that expression the energy: here two wells of unequal
# depth, with a barrier of about 6 kT between them.
WELLS = """\
units: lj
seed: 1
system: {topology: atoms.xyz, types: {Ar: {mass: 1}}}
forces: {pair: [{type: soft, a: 0, cutoff: 1}]}
variables:
  x: {type: position, groups: [index 0], axis: x}
  energy: {type: expression, formula: 6 * ((x - 5)^2 - 1)^2 + x}
stages:
  - &stage
    name: a
    steps: 1000
    timestep: 0.04
    thermostat: {type: langevin, temperature: 1, friction: 1}
    collective_restraints: [{variable: energy, force: -1}]
  - {<<: *stage, name: b, steps: 100000}
output: {log: {every: 1000 steps}}
"""


def write_wells(folder):
    (folder / "atoms.xyz").write_text('2\nLattice="10 0 0 0 10 0 0 0 10"\nAr 4 5 5\nAr 9 1 1\n')


def errors_of_wells(surface, rows=slice(None)):
    """How far the free energy is from the exact one, between the outer flanks, and its errors."""
    x, found, errors = (surface[name][rows] for name in ("x", "free_energy", "error"))
    inside = np.abs(x - 5) < 1.2
    assert inside.sum() > 25
    differences = (found - (6 * ((x - 5) ** 2 - 1) ** 2 + x))[inside]
    return differences - differences.mean(), errors[inside]
