"""A data file means what it means in LAMMPS, or it is refused.

The energies written here are those of LAMMPS 29 Aug 2024 after `run 0`, for the same files under
`units real`, with the commands beside them. Ewald sums have `pair_modify table 22 tabinner 0.5`.
"""

import re
import signal
import subprocess
import time

import numpy as np
import pytest

from samples import Sample
from small_data import atoms, centre, chain, data_text, waters

DECK = "units: real\nseed: 1\nsystem: {topology: a.data}\nforces: {cutoff: 9 A}\n"
NO_PAIRS = "forces.pair=[{type: none}]"
STAGE = "stages=[{name: a, steps: 20, timestep: 1 fs, velocities: {temperature: 300 K}}]"

PLAIN = -2.7242586863  # `atoms()` with pair_style lj/cut 9
EWALD = -13.125434693  # With pair_style lj/cut/coul/long 9 and kspace_style ewald 1e-12

FLEXIBLE = {"Bond Coeffs # harmonic": [[450, 0.98]], "Angle Coeffs # harmonic": [[55, 104.52]]}
OXYGEN = {"Pair Coeffs # lj/cut/coul/long": [[0.155, 3.166], [0, 0]]}
WATER_PAIRS = (
    "forces.pair=[{type: lennard-jones, between: [1, 1], epsilon: 0.155 kcal/mol, sigma: 3.166 A},"
    " {type: lennard-jones, between: [2, 2], epsilon: 0 kcal/mol, sigma: 0 A}]"
)
FINE = "forces.electrostatics.tolerance=1e-7"


def energy(mdsim, text, *sets):
    (mdsim.folder / "a.data").write_text(text)
    return mdsim.json("energy", DECK, "--precision", "double", sets=sets)


def refusal(mdsim, text, *sets):
    (mdsim.folder / "a.data").write_text(text)
    return mdsim.call("check", DECK, sets=sets, status=2).stderr


def last_positions(mdsim, text, *sets):
    (mdsim.folder / "a.data").write_text(text)
    mdsim.call("run", DECK, "--precision", "double", sets=[STAGE, "output.final=xyz", *sets])
    return np.loadtxt(mdsim.folder / "out/final.xyz", skiprows=2, usecols=(1, 2, 3))


def test_there_is_no_shift_and_no_tail_unless_the_deck_asks(mdsim):
    found = energy(mdsim, atoms())
    assert found["total"] == pytest.approx(PLAIN, rel=1e-9)
    assert not found.get("dispersion_correction")
    shifted = energy(mdsim, atoms(), "forces.lj_modifier=shift")
    assert shifted["total"] == pytest.approx(-2.6593351438, rel=1e-9)  # pair_modify shift yes


def test_the_deck_must_give_the_cutoff(mdsim):
    assert "add one such as 'cutoff: 10 A'" in refusal(mdsim, atoms(), "forces.cutoff=null")
    own = energy(mdsim, atoms(coefficients=(0.2, 3.4, 9)), "forces.cutoff=null")
    assert own["total"] == pytest.approx(PLAIN, rel=1e-9)


@pytest.mark.parametrize("heading", ["Pair Coeffs", "Pair Coeffs # epsilon sigma"])
def test_pair_coefficients_need_a_style(mdsim, heading):
    said = refusal(mdsim, atoms(heading))
    assert "a.data:13: the file doesn't state its pair style" in said
    assert "'lammps: {pair_style: lj/cut/coul/long}'" in said
    found = energy(mdsim, atoms(heading), "system.lammps.pair_style=lj/cut")
    assert found["total"] == pytest.approx(PLAIN, rel=1e-9)


@pytest.mark.parametrize(
    ("style", "coefficients", "total"),
    [
        ("lj/cut/opt", (0.2, 3.4), PLAIN),
        ("lj/cut/kk/device", (0.2, 3.4), PLAIN),
        ("lj/cut/coul/long", (0.2, 3.4), EWALD),
        ("lj/cut/coul/long/omp", (0.2, 3.4), EWALD),
        ("lj/cut/coul/msm/gpu", (0.2, 3.4), EWALD),
        ("hybrid", ("lj/cut", 0.2, 3.4), PLAIN),
        ("hybrid", ("lj/cut/coul/long/omp", 0.2, 3.4), EWALD),
    ],
)
def test_the_pair_style_decides_whether_charges_act(mdsim, style, coefficients, total):
    found = energy(mdsim, atoms(f"Pair Coeffs # {style}", coefficients))
    assert found["total"] == pytest.approx(total, rel=1e-9 if total == PLAIN else 2e-3)


def test_the_deck_can_make_charges_act(mdsim):
    assert energy(mdsim, atoms(), FINE)["total"] == pytest.approx(EWALD, rel=1e-5)


@pytest.mark.parametrize(
    ("style", "coefficients", "sets", "cause"),
    [
        ("morse", (0.2, 1.5, 3.4), [], "pair style 'morse'"),
        ("morse", (0.2, 1.5, 3.4), ["system.lammps.pair_style=lj/cut"], "'morse', not for"),
        ("lj/expand", (0.2, 3.4, 1), [], "'lj/expand'"),
        ("lj/cut/coul/long/soft", (0.2, 3.4, 0.5), [], "'lj/cut/coul/long/soft'"),
        ("lj/gromacs", (0.2, 3.4), [], "'lj/gromacs'"),
        ("lj/cut/coul/cut", (0.2, 3.4), [], "method: reaction-field, dielectric: 1"),
        ("lj/cut/coul/dsf", (0.2, 3.4), [], "'lj/cut/coul/dsf'"),
        ("lj/cut/coul/debye", (0.2, 3.4), [NO_PAIRS], "'lj/cut/coul/debye'"),
        ("lj/charmmfsw/coul/long", (0.2, 3.4), [], "'lj_modifier: force-switch'"),
        ("hybrid", ("buck", 900, 0.3, 20), [], "pair style 'buck'"),
        ("hybrid/overlay", ("lj/cut", 0.2, 3.4), [], "whether its charges act"),
        ("hybrid", ("lj/cut", 0.2, 3.4), ["system.lammps.pair_style=hybrid lj/cut buck"], "one"),
        ("lj/cut", (0.2, 3.4), ["system.lammps.pair_style=lj/cut 9"], "'forces.cutoff'"),
    ],
)
def test_other_pair_styles_are_refused_by_name(mdsim, style, coefficients, sets, cause):
    assert cause in refusal(mdsim, atoms(f"Pair Coeffs # {style}", coefficients), *sets)


@pytest.mark.parametrize("form", ["hybrid", "suffix"])
def test_other_spellings_of_bonded_styles(mdsim, form):
    sample = Sample(mdsim, "lammps/opls")

    def respell(match):
        heading, style, rows = match.groups()
        if form == "suffix":
            return f"{heading} # {style}/omp\n\n{rows}"
        return f"{heading} # hybrid\n\n" + re.sub(r"(?m)^(\d) ", rf"\1 {style} ", rows)

    text, count = re.subn(r"(\w+ Coeffs) # (\S+)\n\n((?:.+\n)+)", respell, sample.read("opls.data"))
    assert count == 5
    sample.write("opls.data", text)
    assert sample.energy()["total"] == pytest.approx(sample.total, rel=1e-6)


@pytest.mark.parametrize("hand", [1, -1])
@pytest.mark.parametrize(
    ("angle", "total", "lift"),
    [
        (0, 1.662242478, -9.89377932),
        (35, 0.41273643495, 4.93005126),
        (-35, 10.374875306, -24.7176099),
        (180, 74.741357964, 66.3430637),
    ],
)
def test_a_harmonic_improper_ignores_chirality(mdsim, device, hand, angle, total, lift):
    (mdsim.folder / "a.data").write_text(centre(angle, hand))
    options = ("--device", device, "--precision", "double", "--forces", "forces.txt")
    found = mdsim.json("energy", DECK, *options, sets=[NO_PAIRS])
    assert found["total"] == pytest.approx(total, rel=1e-8)
    force = np.loadtxt(mdsim.folder / "forces.txt")[0, 2]
    assert force == pytest.approx(hand * lift, rel=1e-6)


@pytest.mark.parametrize("sets", [[], [WATER_PAIRS], [WATER_PAIRS, "forces.mixing=sixth-power"]])
def test_a_type_with_zero_sigma(mdsim, sets):
    # pair_style lj/cut/coul/long 9, kspace_style ewald 1e-12
    found = energy(mdsim, waters(OXYGEN | FLEXIBLE), FINE, *sets)
    assert found["total"] == pytest.approx(-0.13331972559, rel=1e-5)


@pytest.mark.parametrize(
    ("coefficients", "charge", "sets"),
    [
        ({"Pair Coeffs # lj/cut/tip4p/long": [[0.16, 3.15], [0, 0]]}, -1.04, []),
        ({"Pair Coeffs # lj/cut/tip4p/long/omp": [[0.16, 3.15], [0, 0]]}, -1.04, [WATER_PAIRS]),
        ({}, -1.1128, [WATER_PAIRS]),
        ({}, -0.82, [WATER_PAIRS, "system.lammps.pair_style=hybrid/overlay tip4p/long lj/cut"]),
    ],
)
def test_water_with_a_fourth_site_is_refused(mdsim, coefficients, charge, sets):
    assert "TIP4P" in refusal(mdsim, waters(coefficients | FLEXIBLE, charge), *sets)


@pytest.mark.parametrize(
    ("coefficients", "styles"),
    [
        ({"Bond Coeffs # zero": [[0.9572]], "Angle Coeffs # zero": [[104.52]]}, "{}"),
        (
            {},
            "{bond_style: zero, bond_coeff: {1: [0.9572]},"
            " angle_style: zero, angle_coeff: {1: [104.52]}}",
        ),
    ],
)
def test_rigid_water_under_the_style_zero(mdsim, coefficients, styles):
    text, keys = waters(OXYGEN | coefficients), f"system.lammps={styles}"
    assert "add 'constraints: h-bonds'" in refusal(mdsim, text, keys, STAGE)
    oxygen, first, second = last_positions(mdsim, text, keys, "system.constraints=water")[:3]
    assert np.linalg.norm([first - oxygen, second - oxygen], axis=1) == pytest.approx(0.9572)
    assert np.linalg.norm(first - second) == pytest.approx(2 * 0.9572 * np.sin(np.radians(52.26)))


def test_rigid_water_needs_its_lengths(mdsim):
    keys = ["system.lammps={bond_style: zero, angle_style: zero}", "system.constraints=water"]
    assert "'bond_coeff: {1: [1.0]}'" in refusal(mdsim, waters(OXYGEN), STAGE, *keys)


@pytest.mark.parametrize(
    ("masses", "length", "held"),
    [
        ([1, 1, 1, 1], 1, False),
        ([1.008, 1.008, 1.008], 1, False),
        ([1, 72, 3], 1, False),
        ([1.008, 12.011, 4], 4, False),
        ([1.008, 12.011, 1.008], 1, True),
        ([1, 12, 2], 1, True),
        ([3.024, 7.979, 3.024], 1, True),
    ],
)
def test_hydrogens_are_constrained_and_light_beads_are_not(mdsim, masses, length, held):
    places = last_positions(mdsim, chain(masses, length), NO_PAIRS, "system.constraints=h-bonds")
    lengths = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert list(np.isclose(lengths, length, rtol=1e-6)) == [held] * len(lengths)


def test_columns_that_fit_several_atom_styles(mdsim):
    spheres = {"Masses": [[1]], "Atoms": [[1, 1, 2.5, x, 5, 5] for x in (5, 9)]}
    assert "'lammps: {atom_style: full}'" in refusal(mdsim, data_text(spheres), NO_PAIRS)


def test_a_file_for_two_dimensions_is_refused(mdsim):
    flat = {"Masses": [[1]], "Atoms": [[1, x, x % 3, 0] for x in (5, 9, 13)]}
    text = data_text(flat).replace("0 20 zlo", "-0.5 0.5 zlo")
    assert "'dimension 2'" in refusal(mdsim, text, NO_PAIRS)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1 2.5 -1 2", "1 2.5 0.5 2", "the sign d of the style 'cvff' is 1 or -1"),
        ("1 2.5 -1 2", "1 2.5 -1 2.5", "a periodicity of the style 'cvff' can't be 2.5"),
        ("1 1 1 3\n", "1 1 1 3 5\n", "expected an id, a type and 2 atoms"),
    ],
)
def test_numbers_that_lammps_refuses(mdsim, old, new, cause):
    sample = Sample(mdsim, "lammps/opls")
    line = sample.edit("opls.data", old, new)
    assert f"opls.data:{line}: {cause}" in sample.refusal()


def test_the_deck_can_not_give_coefficients_another_style(mdsim):
    said = Sample(mdsim, "lammps/opls").refusal("system.lammps.dihedral_style=charmm")
    assert "for the dihedral style 'opls', not for 'charmm'" in said


def test_the_number_of_types_in_the_deck_is_limited(mdsim):
    elements = f"system.elements=[{', '.join(['C'] * 4097)}]"
    assert "more than the limit of 4096" in refusal(mdsim, atoms(), elements)


def test_a_run_keeps_its_system_when_the_data_file_changes(mdsim):
    path, final = mdsim.folder / "a.data", mdsim.folder / "out/final.data"
    path.write_text(chain([12, 14], 1.5))
    sets = [NO_PAIRS, STAGE, "stages.a.steps=20000", "output.checkpoint.every=1000 steps"]
    with subprocess.Popen(mdsim.command("run", DECK, sets=sets), cwd=mdsim.folder) as process:
        while process.poll() is None and not (mdsim.folder / "out/log.csv").exists():
            time.sleep(0.001)
        process.send_signal(signal.SIGSTOP)
        was_running = not final.exists()
        path.write_text(chain([30, 14], 1.2))
        process.send_signal(signal.SIGCONT)
    assert was_running
    assert process.returncode == 0
    assert "Masses\n\n1 12\n2 14\n\nBond Coeffs # harmonic\n\n1 10 1.5\n" in final.read_text()
    longer = mdsim.call("run", DECK, sets=[*sets, "stages.a.steps=21000"], status=2)
    assert "a.data were different" in longer.stderr


def test_charges_that_exert_no_force_stay_in_the_final_file(mdsim):
    (mdsim.folder / "a.data").write_text(atoms())
    mdsim.call("run", DECK, sets=[STAGE])
    rows = (mdsim.folder / "out/final.data").read_text().split("Atoms # charge\n\n")[1]
    assert list(np.loadtxt(rows.splitlines()[:8])[:, 2]) == [0.3, -0.3] * 4


def test_the_final_file_has_the_bonds_that_the_deck_gave(mdsim):
    (mdsim.folder / "a.data").write_text(chain([12, 14], 1.5))
    keys = "system.lammps={bond_style: fene, bond_coeff: {1: [30, 2.5, 0, 1]}}"
    mdsim.call("run", DECK, sets=[NO_PAIRS, STAGE, keys])
    assert "Bond Coeffs # fene\n\n1 30 2.5 0 1\n" in (mdsim.folder / "out/final.data").read_text()


def test_a_site_of_a_rigid_body_is_refused(mdsim):
    assert "'fix rigid'" in refusal(mdsim, chain([16, 1e-100], 1), NO_PAIRS, STAGE)


def test_charmms_pair_style_brings_its_switch(mdsim):
    sample = Sample(mdsim, "lammps/charmm")
    del sample.deck["forces"]["lj_modifier"], sample.deck["forces"]["switch_from"]
    assert "doesn't state its pair style" in sample.refusal()
    found = sample.energy("system.lammps.pair_style=lj/charmm/coul/long")
    assert found["total"] == pytest.approx(sample.total, rel=1e-6)


def test_molecule_ids_are_the_residue_numbers(mdsim):
    head, rows = waters(OXYGEN | FLEXIBLE).split("Atoms")
    text = head + "Atoms" + re.sub(r"(?m)^([456]) 2 ", r"\1 17 ", rows)
    places = last_positions(mdsim, text, "stages.a.frozen=resid 17")
    assert places[3] == pytest.approx([10.8, 8, 8])
    assert places[0] != pytest.approx([8, 8, 8])
