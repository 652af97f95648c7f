"""A mistake in a deck or a file is refused, or warned of, with its place and its cause."""

import gzip
import json
import re
import resource
import subprocess

import h5py
import numpy as np
import pytest

from program import CHAINS, COPPER, DATA, MELT, amber

STAGES = """\
stages:
  - name: go
    steps: 200
    timestep: 2 fs
    velocities: {temperature: 300 K}
    thermostat: {type: langevin, temperature: 300 K}
"""
WATER, VACUUM = amber("triclinic") + STAGES, amber("vacuum") + STAGES
BAROSTAT = "    barostat: {type: c-rescale, pressure: 1 bar}\n"

# A deck, and the message that follows "deck.yaml:".
MISTAKES = [
    (WATER.replace("timestep", "timestpe"), "7:5: stages[0].timestpe: unknown key; did you mean"),
    (WATER.replace("2 fs", "2"), "7:15: stages[0].timestep: 2 needs a unit of time"),
    (WATER.replace("2 fs", "2 nm"), "7:15: stages[0].timestep: 'nm' is not a unit of time"),
    (WATER.replace("2 fs", "-2 fs"), "7:15: stages[0].timestep: must be positive"),
    (WATER.replace("2 fs", ".nan"), "7:15: stages[0].timestep: '.nan' is not a finite number"),
    (WATER.replace("steps: 200", "steps: -5"), "6:12: stages[0].steps: must be positive"),
    (WATER.replace("langevin", "berendsen"), "9:24: stages[0].thermostat.type: 'berendsen' is not"),
    (WATER.replace("langevin", "langevin, tau: 1 ps"), "9:34: stages[0].thermostat.tau: applies"),
    (WATER + "    minimize: {}", "6:5: stages[0].steps: does not go with 'minimize'"),
    (WATER + STAGES[8:], "10:11: stages[1].name: an earlier stage is called 'go' too"),
    (WATER + "forces: {cutoff: 2 nm}", "10:18: forces.cutoff: 2 nm is too long for this box"),
    (
        WATER + "forces: {lj_modifier: switch, switch_from: 1 nm}",
        "10:44: forces.switch_from: must be shorter than the cutoff",
    ),
    (VACUUM + BAROSTAT, "11:15: stages[0].barostat: needs a periodic box"),
    (
        WATER + BAROSTAT.replace("bar}", "bar, tau: 2 fs}"),
        "10:55: stages[0].barostat.tau: 2 fs is too short",
    ),
    (
        VACUUM + "    restraints: [{select: water, k: 1 kJ/mol/nm^2}]",
        "11:27: stages[0].restraints[0].select: 'water' selects no atom",
    ),
    (
        WATER + "output: {trajectory: {every: 1 ps, select: not watr}}",
        "10:44: output.trajectory.select: column 5 of 'not watr'",
    ),
    (
        amber("triclinic") + "  replicate: [100, 100, 100]\n" + STAGES,
        "4:14: system.replicate: gives 1189000000 atoms",
    ),
    (amber("vacuum") + "  replicate: [2, 1, 1]\n" + STAGES, "5:14: system.replicate: the coord"),
    (amber("vacuum") + "  hydrogen_mass: 30 amu\n" + STAGES, "5:18: system.hydrogen_mass: "),
    (amber("vacuum"), "1:1: stages: there is no stage to run"),
    (amber("absent") + STAGES, "2:13: system.topology: "),
    (amber("vacuum", DATA / "triclinic.rst7.gz") + STAGES, "3:16: system.coordinates: "),
    (
        MELT.replace("[A, A]", "[A, B]"),
        "7:45: forces.pair[0].between[1]: the system has no type 'B'",
    ),
    (MELT.replace(", cutoff: 2.5", ""), "7:10: forces.pair[0]: needs a 'cutoff'"),
    (MELT.replace("0.005", "5 fs"), "9:40: stages[0].timestep: '5 fs' takes no unit"),
]


def refusal(mdsim, deck, sets=()):
    """The message for a deck that must be refused before anything is written."""
    message = mdsim.call("run", deck, sets=sets, status=2).stderr
    assert not (mdsim.folder / "out").exists()
    return message


def with_coordinates(mdsim, name, edit):
    """A deck for a system in tests/data whose lines of coordinates have gone through `edit`."""
    lines = gzip.decompress((DATA / f"{name}.rst7.gz").read_bytes()).decode().splitlines()
    (mdsim.folder / "edited.rst7").write_text("\n".join(edit(lines)) + "\n")
    return amber(name, "edited.rst7") + STAGES


@pytest.mark.parametrize(("deck", "message"), MISTAKES, ids=[text for _, text in MISTAKES])
def test_a_mistake_in_a_deck_is_refused_with_its_place(mdsim, deck, message):
    assert f"error: deck.yaml:{message}" in refusal(mdsim, deck)


LANGEVIN = "stages.melt.thermostat={type: langevin, temperature: 1}"
SPRING = "stages.go.collective_restraints=[{name: d, k: 1 kJ/mol/nm^2, type: distance, "

# A deck that is right, the overrides that spoil it, and a part of the message.
MISFITS = [
    (MELT, ["system.types={A: {mass: 1}, B: {mass: 1}}"], "A: needs its 'fraction'"),
    (
        MELT,
        ["system.types={A: {mass: 1, fraction: 0.5}, B: {mass: 1, fraction: 0.5}}"],
        "forces.pair: has no potential between [B, B]",
    ),
    (MELT, ["forces.pair.0.alpha=1"], "alpha: applies only where 'type' is morse"),
    (MELT, ["forces.pair.0.a=1"], "a: applies only where 'type' is buckingham or yukawa or"),
    (MELT, ["system.periodic=[yes, yes, no]", "forces.dispersion_correction=yes"], "all axes"),
    (MELT, ["stages.melt.strain={axis: x, rate: -1}"], "rate: leaves no box"),
    (MELT, ["stages.melt.frozen=all"], "frozen: leaves no atom free"),
    (MELT, ["stages.melt.pair_scale=[0, 1]"], "needs 'forces.dispersion_correction: false'"),
    (MELT, ["system.groups.top.z=[20, 30]"], "top: no atom lies in this range"),
    (
        MELT,
        [LANGEVIN, "stages.melt.barostat={type: c-rescale, pressure: [1, 1, 2]}"],
        "pressure: x and z scale together",
    ),
    (
        MELT,
        [
            LANGEVIN,
            "stages.melt.barostat={type: c-rescale, pressure: 1, axes: [x, y]}",
            "stages.melt.strain={axis: x, rate: 0.1}",
        ],
        "axes: x is strained",
    ),
    (CHAINS, ["system.chains.bond_length=1.6"], "to atom 2 (A of MOL 1) is overstretched"),
    (CHAINS, ["stages.push.pair.0.cutoff=4"], "too long for this box"),
    (CHAINS, ["forces.special_bonds.lj=[0, 0.5, 1]"], "lj[1]: these pair potentials act in full"),
    (CHAINS, ["forces.lj_modifier=switch", "forces.switch_from=1"], "a switch needs all pair"),
    (COPPER + STAGES, ["system.elements=[Au]"], "Au"),
    (COPPER + STAGES, ["forces.manybody=null"], "needs 'pair' or 'manybody'"),
    (
        COPPER + STAGES,
        ["forces.pair=[{type: yukawa, a: 1 eV, kappa: 1 /A}]"],
        "a: '1 eV' needs a unit such as 'kJ/mol nm'",
    ),
    (
        WATER,
        [
            f"system.topology={DATA}/openmm/charmm36.xml.gz",
            f"system.coordinates={DATA}/openmm/charmm36.state.xml",
            "system.ignore=barostat",
            "stages.go.frozen=backbone",
        ],
        "the topology names no residue",
    ),
    (WATER, ["system.coordinates=null"], "system: needs 'coordinates'"),
    (WATER, ["system.defines=POSRES"], "defines: does not apply to Amber files"),
    (WATER, ["system.periodic=[yes, no, yes]"], "PME needs all axes to be periodic"),
    (WATER, ["stages.go.topology_restraints=1"], "the topology has no position restraints"),
    (WATER, [SPRING + "target: 1 nm, groups: [water]}]"], "groups: 'distance' takes 2, not 1"),
    (
        WATER,
        [SPRING.replace("d,", "lj,") + "target: 1 nm, groups: [index 0, protein]}]"],
        "name: the log has a column of this name",
    ),
    (WATER, ["output.trajectory={every: 1 ps, per_atom: energy}"], "systems without charges"),
    (WATER, ["output.trajectory={every: 1 ps, format: xtc, velocities: yes}"], "only positions"),
    (VACUUM, ["output.rdf={every: 1 ps, max_distance: 1 nm}"], "rdf: needs all axes"),
]


@pytest.mark.parametrize(("deck", "sets", "message"), MISFITS, ids=[each[2] for each in MISFITS])
def test_conflicting_keys_are_refused(mdsim, deck, sets, message):
    assert message in refusal(mdsim, deck, sets)


def test_an_empty_list_is_the_same_as_no_key(mdsim):
    sets = ["system.defines=[]", "system.include_dirs=[]", "stages.go.collective_restraints=[]"]
    assert mdsim.json("check", VACUUM, sets=sets) == mdsim.json("check", VACUUM)


def test_fractional_coordinates_are_caught(mdsim):
    rows = "Cu 0 0 0\nCu 0.5 0.5 0\nCu 0.5 0 0.5\nCu 0 0.5 0.5\n"
    (mdsim.folder / "cell.xyz").write_text(f'4\nLattice="3.6 0 0 0 3.6 0 0 0 3.6"\n{rows}')
    assert "fractions of the box" in refusal(mdsim, COPPER + STAGES, ["system.topology=cell.xyz"])


@pytest.mark.parametrize(
    ("edit", "pattern"),
    [
        (lambda lines: lines[:12], r"edited\.rst7:1\d"),
        (lambda lines: [*lines[:4], "NaN".rjust(12) + lines[4][12:], *lines[5:]], r"rst7:5:.*NaN"),
        (lambda lines: [*lines[:2], *sorted(lines[2:31]), *lines[31:]], "another system"),
    ],
    ids=["cut", "nan", "shuffled"],
)
def test_bad_coordinates_are_refused(mdsim, edit, pattern):
    assert re.search(pattern, refusal(mdsim, with_coordinates(mdsim, "vacuum", edit)))


def test_coordinates_that_lost_their_box(mdsim):
    deck = with_coordinates(mdsim, "triclinic", lambda lines: lines[:-1])
    assert "the topology was built with one" in refusal(mdsim, deck)
    assert mdsim.json("energy", deck, sets=["system.box=none"])["dispersion_correction"] == 0


def test_a_blow_up_names_step_and_atoms_and_leaves_a_good_state(mdsim, device):
    wild = "  - {name: wild, steps: 500, timestep: 50 fs}\noutput: {log: {every: 1 step}}"
    deck = WATER.replace("steps: 200", "steps: 10") + wild
    message = mdsim.call("run", deck, "--device", device, status=3).stderr
    log = mdsim.log()
    found = re.search(r"error: stage 'wild': .*step (\d+).* atom \d+ \(", message)
    assert found, message
    assert 0 <= 10 + int(found[1]) - log["step"][-1] <= 1
    assert mdsim.summary()["status"] == "failed"
    assert all(np.isfinite(values).all() for name, values in log.items() if name != "stage")
    with h5py.File(mdsim.folder / "out/checkpoint.h5") as checkpoint:
        assert checkpoint["clock/step"][0] == 10
    mended = ["stages.wild.timestep=2 fs", "stages.wild.steps=5"]
    assert mdsim.json("run", deck, "--device", device, sets=mended)["step"] == 15


def test_a_full_disk_gives_status_4_and_the_run_resumes(mdsim):
    command = mdsim.command("run", VACUUM + "output: {log: {every: 1 step}}")
    command.append("--set=stages.go.steps=2000")
    done = subprocess.run(
        command,
        cwd=mdsim.folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert done.returncode == 4
    assert "log.csv: cannot write" in done.stderr
    subprocess.run(command, cwd=mdsim.folder, check=True)
    assert list(mdsim.log()["step"]) == list(range(2001))


def clash(lines):
    """Puts the first atom of the last line 0.1 Å from the first atom of all."""
    x, y, z = (float(word) for word in lines[2].split()[:3])
    return [*lines[:30], f"{x + 0.1:12.7f}{y:12.7f}{z:12.7f}{lines[30][36:]}", *lines[31:]]


def test_check_names_a_clash_and_the_minimiser_survives_it(mdsim):
    deck = with_coordinates(mdsim, "vacuum", clash)
    warnings = "\n".join(mdsim.json("check", deck)["warnings"])
    assert re.search(r"clash.*0\.01 nm between atom 1 .* atom 57 .*'minimize' stage", warnings)
    assert "bonds that are far too long" in warnings
    mdsim.call("run", deck, sets=["stages.go={name: relax, minimize: {}}"])
    assert mdsim.log()["max_force"][-1] <= 500


@pytest.mark.parametrize(
    ("deck", "sets", "warning"),
    [
        (WATER, ["stages.go.timestep=4 fs"], "hydrogen_mass: 3.024 amu"),
        (WATER, ["system.constraints=water"], "'constraints: h-bonds'"),
        (MELT, ["stages.melt.timestep=0.05"], "0.05 is too long"),
        (MELT, ["stages.melt.velocities=null"], "starts with the atoms at rest"),
        (MELT, ["system.lattice.density=4"], "clash"),
        (WATER, ["forces.cutoff=6 A"], "6 A is short"),
        (
            MELT,
            ["forces.pair.0.cutoff=1.12", "forces.dispersion_correction=true"],
            "leaves only repulsion",
        ),
        (CHAINS, ["stages.push=null", "stages.melt.max_move=null"], "a 'soft' pair potential"),
        (VACUUM, ["forces.cutoff=1 nm"], "forces.cutoff: has no effect"),
        (WATER, ["output.trajectory.every=1 ns"], "is longer than the run"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_check_warns(mdsim, deck, sets, warning):
    assert warning not in str(mdsim.json("check", deck)["warnings"])
    assert warning in "\n".join(mdsim.json("check", deck, sets=sets)["warnings"])


def test_a_cutoff_inside_the_first_shell_of_neighbours_is_refused(mdsim):
    refusal = mdsim.call("check", WATER, sets=["forces.cutoff=0.9 A"], status=2).stderr
    assert "0.9 A is shorter than two atoms in contact" in refusal


def test_a_potential_that_is_cut_at_its_minimum_gets_no_tail(mdsim):
    assert mdsim.json("energy", MELT)["dispersion_correction"] < 0
    done = mdsim.call("energy", MELT, "--json", sets=["forces.pair.0.cutoff=1.12"])
    assert json.loads(done.stdout)["dispersion_correction"] == 0
    assert "warning" not in done.stderr


def test_a_potential_of_no_depth_gets_no_tail_and_is_not_refused_for_it(mdsim):
    energy = mdsim.json("energy", MELT, sets=["forces.pair.0.epsilon=0"])
    assert energy["total"] == energy["dispersion_correction"] == 0


@pytest.mark.parametrize(
    "hydrogen",
    [
        "{type: none, between: [H, '*']}",
        "{type: lennard-jones, between: [H, '*'], epsilon: 0 eV, sigma: 3 A}",
        "{type: lennard-jones, between: [H, '*'], epsilon: 0.001 eV, sigma: 2.5 A}",
    ],
)
def test_a_clash_goes_by_the_pairs_own_potential(mdsim, hydrogen):
    deck = f"""\
units: metal
system: {{topology: a.xyz}}
forces:
  cutoff: 8 A
  pair: [{{type: lennard-jones, between: [O, O], epsilon: 0.007 eV, sigma: 3.16 A}}, {hydrogen}]
"""
    for oxygen, clashes in ((2.8, False), (1.4, True)):
        (mdsim.folder / "a.xyz").write_text(f"3\n\nO 0 0 0\nH 0 1.8 0\nO {oxygen} 0 0\n")
        assert ("clash" in mdsim.call("energy", deck).stderr) == clashes
