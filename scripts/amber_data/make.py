"""Makes the Amber systems in inputs/ and tests/data/, and OpenMM's energies and forces for them.

Run it with the Python of an environment that has AmberTools and OpenMM, and tleap on the PATH.
Each NAME.leap beside this file builds a unit called `system`.
"""

import copy
import gzip
import json
import re
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import numpy as np
import openmm
import parmed.tools
from openmm import app, unit

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parents[1] / "inputs"
TEST_DATA = HERE.parents[1] / "tests" / "data"

SEED = 2026
CUTOFF = 0.9  # nm
# erfc(SPLITTING * CUTOFF) is 5e-10, and the mesh is about as accurate.
SPLITTING = 4.9  # 1/nm
MESH_SPACING = 0.014  # nm
BONDED_TERMS = {
    "HarmonicBondForce": "bond",
    "HarmonicAngleForce": "angle",
    "PeriodicTorsionForce": "periodic_torsion",
}


def leap(name: str) -> Any:
    """Builds NAME.leap in the current folder, and returns it as a ParmEd structure."""
    script = (HERE / f"{name}.leap").read_text()
    Path("leap.in").write_text(f"{script}saveamberparm system {name}.prmtop {name}.rst7\nquit\n")
    subprocess.run(["tleap", "-f", "leap.in"], check=True, stdout=subprocess.DEVNULL)
    return parmed.load_file(f"{name}.prmtop", f"{name}.rst7")


def equilibrate(structure: Any, picoseconds: float) -> None:
    """Minimises, then runs at 300 K and, in a box, 1 bar."""
    periodic = structure.box is not None
    system = structure.createSystem(
        nonbondedMethod=app.PME if periodic else app.NoCutoff,
        nonbondedCutoff=CUTOFF * unit.nanometer,
        constraints=app.HBonds,
    )
    if periodic:
        barostat = openmm.MonteCarloBarostat(1, 300, 10)
        barostat.setRandomNumberSeed(SEED)
        system.addForce(barostat)
    timestep = 0.002
    integrator = openmm.LangevinMiddleIntegrator(300, 5, timestep)
    integrator.setRandomNumberSeed(SEED)
    platform = openmm.Platform.getPlatformByName("CPU")
    context = openmm.Context(system, integrator, platform, {"Threads": "1"})
    context.setPositions(structure.positions)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=100)
    context.setVelocitiesToTemperature(300, SEED)
    integrator.step(round(picoseconds / timestep))
    state = context.getState(positions=True, velocities=True, enforcePeriodicBox=periodic)
    structure.positions = state.getPositions()
    structure.velocities = state.getVelocities()
    if periodic:
        structure.box_vectors = state.getPeriodicBoxVectors()


def save(structure: Any, name: str) -> None:
    structure.save(f"{name}.prmtop", overwrite=True)
    structure.save(f"{name}.rst7", overwrite=True)


def write_packed(path: Path, text: str) -> None:
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def publish(name: str, folder: Path) -> None:
    """Packs NAME.prmtop, without the date in its first line, and NAME.rst7 into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    prmtop = re.sub(r"\s+DATE = .*", "", Path(f"{name}.prmtop").read_text(), count=1)
    write_packed(folder / f"{name}.prmtop.gz", prmtop)
    _, coordinates = Path(f"{name}.rst7").read_text().split("\n", 1)
    write_packed(folder / f"{name}.rst7.gz", f"{name}\n{coordinates}")


def nonbonded_part(whole: Any, term: str) -> Any:
    """A copy of a NonbondedForce in which all but one of its four terms are zero."""
    part = copy.deepcopy(whole)
    for i in range(part.getNumParticles()):
        charge, sigma, epsilon = part.getParticleParameters(i)
        part.setParticleParameters(i, charge * (term == "coulomb"), sigma, epsilon * (term == "lj"))
    for k in range(part.getNumExceptions()):
        i, j, product, sigma, epsilon = part.getExceptionParameters(k)
        part.setExceptionParameters(
            k, i, j, product * (term == "coulomb14"), sigma, epsilon * (term == "lj14")
        )
    if term != "coulomb" and part.usesPeriodicBoundaryConditions():
        part.setNonbondedMethod(part.CutoffPeriodic)
    return part


def system_by_term(name: str, switch_from: float | None) -> tuple[Any, list[str]]:
    """OpenMM's reading of NAME.prmtop with a force group for each term, and the terms' names."""
    box = app.AmberInpcrdFile(f"{name}.rst7").boxVectors
    system = app.AmberPrmtopFile(f"{name}.prmtop", periodicBoxVectors=box).createSystem(
        nonbondedMethod=app.NoCutoff if box is None else app.PME,
        nonbondedCutoff=CUTOFF * unit.nanometer,
        switchDistance=(switch_from or 0) * unit.nanometer,
        rigidWater=False,
        removeCMMotion=False,
    )
    forces = []
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setUseDispersionCorrection(False)
            if box is not None:
                edges = [unit.norm(edge) / unit.nanometer for edge in box]
                mesh = [8 * round(edge / MESH_SPACING / 8) for edge in edges]
                force.setPMEParameters(SPLITTING, *mesh)
            terms = ("lj14", "coulomb14", "lj", "coulomb")
            forces += [(term, nonbonded_part(force, term)) for term in terms]
        elif isinstance(force, openmm.CustomNonbondedForce):  # For off-diagonal terms.
            force.setUseLongRangeCorrection(False)
            forces.append(("lj", copy.deepcopy(force)))
        else:
            forces.append((BONDED_TERMS[type(force).__name__], copy.deepcopy(force)))
    while system.getNumForces():
        system.removeForce(0)
    names = list(dict.fromkeys(term for term, _ in forces))
    for term, force in forces:
        force.setForceGroup(names.index(term))
        system.addForce(force)
    return system, names


def write_reference(name: str, folder: Path, switch_from: float | None = None) -> None:
    """Evaluates NAME.rst7 as it stands, with no constraint."""
    system, terms = system_by_term(name, switch_from)
    # The Reference platform is in double precision, but its neighbour list drops pairs in this
    # small, skewed box: its energy changes when all atoms are translated.
    periodic = system.usesPeriodicBoundaryConditions()
    platform = openmm.Platform.getPlatformByName("CPU" if periodic else "Reference")
    context = openmm.Context(system, openmm.VerletIntegrator(1), platform)
    context.setPositions(app.AmberInpcrdFile(f"{name}.rst7").positions)
    energy = {}
    forces = np.zeros((system.getNumParticles(), 3))
    for group, term in enumerate(terms):
        state = context.getState(energy=True, forces=True, groups={group})
        energy[term] = state.getPotentialEnergy().value_in_unit_system(unit.md_unit_system)
        forces += state.getForces(asNumpy=True).value_in_unit_system(unit.md_unit_system)

    stem = name if switch_from is None else f"{name}_switched"
    reference = {
        "inputs": [f"{name}.prmtop.gz", f"{name}.rst7.gz"],
        "engine": f"OpenMM {openmm.version.short_version}, {platform.getName()} platform",
        "units": "kJ/mol, nm",
        "particles": len(forces),
        "settings": {
            "lj_cutoff": CUTOFF if periodic else None,
            "lj_switch_start": switch_from,
        },
        "energy": energy,
        "total": sum(energy.values()),
        "forces_file": f"{stem}.forces.txt.gz",
    }
    (folder / f"{stem}.reference.json").write_text(json.dumps(reference, indent=2) + "\n")
    rows = "".join(f"{x:.7f} {y:.7f} {z:.7f}\n" for x, y, z in forces)
    write_packed(folder / f"{stem}.forces.txt.gz", rows)


def centre_protein(structure: Any) -> None:
    """Rewrites protein.rst7. LEaP leaves a solute on a face of a truncated octahedron's cell."""
    middle = np.sum(structure.box_vectors.value_in_unit(unit.angstrom), axis=0) / 2
    protein = structure["!:WAT,Na+,Cl-"]
    structure.coordinates = structure.coordinates + middle - protein.coordinates.mean(axis=0)
    structure.save("protein.rst7", overwrite=True)


def make_examples() -> None:
    for name in ("peptide", "water"):
        structure = leap(name)
        equilibrate(structure, picoseconds=20)
        save(structure, name)
        publish(name, INPUTS / name)
    publish("water", INPUTS / "film")

    leap("alanine")
    publish("alanine", INPUTS / "alanine")

    # LEaP gets the heavy atoms alone, and its own hydrogens and water are left unrelaxed.
    villin = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    model = app.Modeller(villin.topology, villin.positions)
    model.deleteWater()
    model.delete([atom for atom in model.topology.atoms() if atom.element.symbol in ("H", "Cl")])
    app.PDBFile.writeFile(model.topology, model.positions, "villin.pdb")
    centre_protein(leap("protein"))
    publish("protein", INPUTS / "protein")


def make_vacuum() -> None:
    structure = leap("vacuum")
    equilibrate(structure, picoseconds=2)
    structure.velocities = None
    save(structure, "vacuum")
    publish("vacuum", TEST_DATA)
    write_reference("vacuum", TEST_DATA)


def make_triclinic() -> None:
    structure = leap("triclinic")
    parmed.tools.changeLJPair(structure, "@%Na+", "@%OW", 3.05, 0.13).execute()
    parmed.tools.changeLJPair(structure, "@%N3", "@%OW", 3.45, 0.2).execute()
    # Bricks still fill space when their rows and layers are offset, so this makes no overlap.
    x, y, z = structure.box[:3]
    structure.box_vectors = [[x, 0, 0], [0.3 * x, y, 0], [-0.2 * x, 0.4 * y, z]] * unit.angstrom
    equilibrate(structure, picoseconds=3)
    save(structure, "triclinic")
    publish("triclinic", TEST_DATA)
    write_reference("triclinic", TEST_DATA)
    write_reference("triclinic", TEST_DATA, switch_from=0.75)
    # By way of the text file, so that both hold the same rounded numbers.
    parmed.amber.Rst7("triclinic.rst7").write(str(TEST_DATA / "triclinic.ncrst"), netcdf=True)


def make_special_terms() -> None:
    leap("cmap")
    leap("extra_points")
    ion = leap("lj_12_6_4")
    parmed.tools.add12_6_4(ion, ":MG", watermodel="TIP3P").execute()
    save(ion, "lj_12_6_4")
    for name in ("cmap", "extra_points", "lj_12_6_4"):
        publish(name, TEST_DATA)
    write_reference("lj_12_6_4", TEST_DATA)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        make_vacuum()
        make_triclinic()
        make_special_terms()
        make_examples()


if __name__ == "__main__":
    main()
