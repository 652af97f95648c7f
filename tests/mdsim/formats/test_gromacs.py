"""A .top means what it means to grompp.

The energies are those of `gmx mdrun -rerun` in GROMACS 2026.3, in mixed precision, with a
reaction field. Each case of FORMS has cutoffs of 1 nm and shifted Lennard-Jones terms.
"""

import numpy as np
import pytest

TOP = """\
[ defaults ]
1 2 yes 0.5 0.8333
[ atomtypes ]
C  6 12.011 0 A 0.34 0.36
N  7 14.007 0 A 0.32 0.71
O  8 15.999 0 A 0.30 0.88
[ bondtypes ]
C C 1 0.15 2000
[ dihedraltypes ]
C C C C 9 20 3 1
; more types
[ moleculetype ]
M 3
[ atoms ]
1 O 7 ONE O1 1 -0.5
2 C 7 ONE C2 1  0.3
3 C 7 ONE C3 1  0.2
4 C 9 TWO C4 1  0.1
5 C 9 TWO C5 1  0.4
6 N 9 TWO N6 1 -0.3
7 O 9 TWO O7 1 -0.2
[ bonds ]
1 2 5
2 3 1
3 4 1 0.16 3000
4 5 5
5 6 5
6 7 5
[ pairs ]
1 4 1
[ dihedrals ]
2 3 4 5 9
; more terms
[ system ]
Test
[ molecules ]
M 1
"""
PLACES = [
    (1.000, 1.000, 1.000),
    (1.120, 1.050, 0.980),
    (1.190, 1.170, 1.040),
    (1.330, 1.190, 1.110),
    (1.380, 1.320, 1.050),
    (1.510, 1.370, 1.120),
    (1.560, 1.500, 1.090),
]
DECK = "system: {topology: a.top, coordinates: a.gro}\n"
FIELD = """\
forces: {cutoff: 1 nm, dispersion_correction: false, electrostatics: {method: reaction-field}}"""


def gro(places=PLACES, numbers=None, edge=3):
    numbers = numbers or [1] * len(places)
    rows = [
        f"{number:5}MOL  {'X':>5}{i + 1:5}" + "".join(f"{x:8.3f}" for x in place)
        for i, (number, place) in enumerate(zip(numbers, places, strict=True))
    ]
    return "\n".join(["Test", str(len(rows)), *rows, f"{edge} {edge} {edge}", ""])


def edited(text=TOP, types="", terms="", **replaced):
    for old, new in replaced.values():
        assert old in text
        text = text.replace(old, new)
    return text.replace("; more types", types).replace("; more terms", terms)


def write(mdsim, top, coordinates=None):
    (mdsim.folder / "a.top").write_text(top)
    (mdsim.folder / "a.gro").write_text(coordinates or gro())


def total(mdsim, deck=DECK, sets=()):
    return mdsim.json("energy", deck, "--precision", "double", sets=sets)["total"]


LEAP = "#define _FF_AMBER_LEAP_ATOM_REORDERING\n"
IMPROPER_TYPES = "X X C O 4 180 40 2\nC N C C 4 180 9 2\nO C N C 4 170 5 2"
IMPROPERS = "4 6 5 7 4\n6 3 4 1 4\n5 2 3 1 4\n4 6 5 3 4\n5 6 4 2 4\n7 5 6 4 4\n1 4 6 2 4"
UNUSED = """[ moleculetype ]
Unused 3
[ atoms ]
1 C 1 R A 1
2 N 1 R B 1
3 C 1 R C 1
4 O 1 R D 1
[ dihedrals ]
2 1 3 4 4"""

# A topology, and its potential energy in kJ/mol.
FORMS = {
    "plain": (edited(), -66.5995),
    "terms of function 9 add up": (edited(types="C C C C 9 50 2 2"), -66.0235),
    "a term is repeated at once": (edited(types="C C C C 9 20 3 1"), -64.9755),
    "a second term is repeated": (edited(types="C C C C 9 50 2 2\nC C C C 9 50 2 2"), -65.4475),
    "the first term follows again": (edited(types="C C C C 9 50 2 2\nC C C C 9 20 3 1"), -64.3995),
    "a term is repeated later": (edited(types="C C C N 9 0 1 1\nC C C C 9 20 3 1"), -66.5995),
    "function 1 replaces a term": (edited(types="C C C C 1 50 2 2"), -67.6475),
    "function 1 replaces two terms": (edited(types="C C C C 9 50 2 2\nC C C C 1 70 5 3"), -48.7181),
    "a term is repeated backwards": (
        edited(types="O C C C 9 10 4 2\nC C C O 9 10 4 2", terms="1 2 3 4 9"),
        -64.2304,
    ),
    "an improper type is replaced": (
        edited(types="C C C O 4 180 4 2\nO C C C 4 180 7 2", terms="1 2 3 4 4"),
        -57.8988,
    ),
    "impropers as listed": (edited(types=IMPROPER_TYPES, terms=IMPROPERS), -61.6842),
    "impropers in LEaP's order": (LEAP + edited(types=IMPROPER_TYPES, terms=IMPROPERS), -57.0112),
    "LEaP's order after an unused molecule": (
        LEAP + edited(types=f"{IMPROPER_TYPES}\n{UNUSED}", terms=IMPROPERS),
        -56.8270,
    ),
    "LEaP's order with the line's own parameters": (
        LEAP + edited(types=IMPROPER_TYPES, terms=IMPROPERS.replace(" 4\n", " 4 180 6 2\n")),
        -62.4620,
    ),
    "pairs_nb": (
        edited(terms="[ pairs_nb ]\n1 3 1 0.4 -0.6 0.2 0.3\n1 7 1 0.2 0.5 0.4 0.6"),
        -177.6869,
    ),
    "a pair that is not excluded": (edited(terms="[ pairs ]\n1 6 1"), -39.5441),
    "a macro with a sign": ("#define K 20\n" + edited(a=("5 9\n", "5 9 -K 3 1\n")), -67.9911),
    "no intermolecular terms": (TOP + "[ intermolecular_interactions ]\n[ bonds ]\n", -66.5995),
    "words after the last number": (
        edited(
            a=("0.16 3000", "0.16 3000 C3-C4 by hand"),
            b=("2 3 1\n", "2 3 1 default\n"),
            c=("20 3 1", "20 3 1 # fitted"),
            d=("0.34 0.36", "0.34 0.36 carbon"),
            e=("C2 1  0.3", "C2 1  0.3 qtot -0.2"),
            f=("1 4 1\n", "1 4 1 O1 C4\n"),
            g=("M 1\n", "M 1 molecule\n"),
            h=("0.8333", "0.8333 Amber"),
            i=("0.15 2000", "0.15 2000 sp3"),
        ),
        -66.5995,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_energy_is_that_of_gromacs(mdsim, form):
    top, expected = FORMS[form]
    write(mdsim, top)
    assert total(mdsim, DECK + FIELD) == pytest.approx(expected, abs=3e-4)


def test_pairs_nb_add_as_much_in_vacuum(mdsim):
    found = []
    for form in ("plain", "pairs_nb"):
        write(mdsim, FORMS[form][0])
        found.append(total(mdsim, sets=["system.box=none"]) - FORMS[form][1])
    assert found[1] == pytest.approx(found[0], abs=3e-4)


def test_a_second_block_of_function_9_is_refused_as_by_grompp(mdsim):
    write(mdsim, edited(types="C C C N 9 0 1 1\nC C C C 9 50 2 2"))
    assert (
        "a.top:12: C C C C has other dihedral terms" in mdsim.call("check", DECK, status=2).stderr
    )


CHARMM = edited(a=("0.5 0.8333", "1 1"), types="[ angletypes ]\nC C N 5 110 300 0.25 900")
OPLS = edited(a=("1 2 yes 0.5 0.8333", "1 3 yes 0.5 0.5"))
MARTINI = """\
[ defaults ]
1 1
[ atomtypes ]
P4 72.0 0 A 0 0
Q  72.0 0 A 0 0
[ nonbond_params ]
P4 P4 1 0.21558 0.0023238
P4 Q  1 0.24145 0.0026027
Q  Q  1 0.15091 0.0016267
[ moleculetype ]
W 1
[ atoms ]
1 P4 1 W W 1 0
[ moleculetype ]
IONS 1
[ atoms ]
1 Q 1 ION NA 1 1
2 Q 2 ION CL 2 -1
[ system ]
Test
[ molecules ]
W 2
IONS 1
"""
BEADS = [(1, 1, 1), (1.5, 1.1, 1), (1.1, 1.5, 1.2), (1.7, 1.7, 1.5)]
# The two ends are 1.1 nm apart, inside CHARMM's switch.
STRETCHED = [*PLACES[:6], (1.9, 1.6, 1.2)]


SWITCH = """{cutoff: 1.2 nm, lj_modifier: force-switch, switch_from: 1 nm,
  dispersion_correction: false}"""
FAMILIES = {
    "Amber": (TOP, "{cutoff: 0.9 nm, lj_modifier: shift, dispersion_correction: true}"),
    "OPLS": (OPLS, "{cutoff: 1 nm, lj_modifier: shift, dispersion_correction: true}"),
    "CHARMM by its parameters": (CHARMM, SWITCH),
    "CHARMM by its macro": ("#define _FF_CHARMM\n" + TOP, SWITCH),
    "GROMOS": (
        "#define _FF_GROMOS96\n" + TOP,
        "{cutoff: 1.4 nm, dispersion_correction: false, "
        "electrostatics: {method: reaction-field, dielectric: 61}}",
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_force_field_brings_its_cutoffs(mdsim, family):
    top, typed = FAMILIES[family]
    write(mdsim, top, gro(STRETCHED))
    assert mdsim.json("energy", DECK) == mdsim.json("energy", f"{DECK}forces: {typed}")


def test_charmm_has_the_energy_of_a_force_switch(mdsim):
    """With `vdw-modifier = Force-switch`, `rvdw-switch = 1.0` and `rvdw = 1.2`."""
    write(mdsim, CHARMM, gro(STRETCHED))
    found = mdsim.json("energy", DECK, "--precision", "double")
    assert found["energy"]["lj"] == pytest.approx(-0.306614, abs=1e-5)
    assert found["dispersion_correction"] == 0
    assert mdsim.json("energy", DECK, sets=["forces.cutoff=1.1 nm"])["dispersion_correction"] == 0


def test_martini_needs_its_permittivity(mdsim):
    """With `epsilon-r = 15`, `epsilon-rf = 0` and cutoffs of 1.1 nm."""
    write(mdsim, MARTINI, gro(BEADS))
    assert "electrostatics: {permittivity: 15}" in mdsim.call("check", DECK, status=2).stderr
    found = total(mdsim, sets=["forces.electrostatics.permittivity=15"])
    assert found == pytest.approx(-30.42972, abs=1e-4)


def selected(mdsim, selection):
    """The atoms' names and their residues' numbers, as written."""
    deck = DECK + "stages: [{name: a, steps: 1, timestep: 1 fs}]"
    frames = f"output.trajectory={{every: 1 step, select: {selection}}}"
    mdsim.call("run", deck, "--overwrite", sets=[frames])
    rows = (mdsim.folder / "out/trajectory.pdb").read_text().splitlines()
    atoms = {row[12:16].strip(): int(row[22:26]) for row in rows if row.startswith("ATOM")}
    np.testing.assert_array_equal(mdsim.frames("resid"), list(atoms.values()))
    return atoms


def test_residues_keep_their_numbers(mdsim):
    write(mdsim, TOP)
    assert selected(mdsim, "resid 7") == {"O1": 7, "C2": 7, "C3": 7}
    final = (mdsim.folder / "out/final.gro").read_text().splitlines()[2:-1]
    assert [int(row[:5]) for row in final] == [7, 7, 7, 9, 9, 9, 9]
    assert selected(mdsim, "resindex 1 and element N") == {"N6": 9}
    write(mdsim, TOP, gro(numbers=[40] * 3 + [52] * 4))
    assert selected(mdsim, "resid 41-52 and element N") == {"N6": 52}
    absent = ["system.groups.a.select=resid 45"]
    assert "no residue has such" in mdsim.call("check", DECK, sets=absent, status=2).stderr


WATER = """\
[ defaults ]
1 2
[ atomtypes ]
OW 8 15.999 -0.82 A 0.3165 0.65
HW 1  1.008  0.41 A 0 0
[ moleculetype ]
SOL 2
[ atoms ]
1 OW 1 SOL OW 1
2 HW 1 SOL HW1 1
3 HW 1 SOL HW2 1
#ifdef FLEXIBLE
[ bonds ]
1 2 1 0.1012 443153
1 3 1 0.1012 443153
[ angles ]
2 1 3 1 113.24 317.56
#else
[ settles ]
1 1 0.1 0.1633
#endif
[ system ]
Test
[ molecules ]
SOL 1
"""


def test_flexible_water_stays_flexible_unless_the_deck_says_otherwise(mdsim):
    write(mdsim, "#define FLEXIBLE\n" + WATER, gro([(1, 1, 1), (1.11, 1, 1), (1, 1.1, 1)]))
    deck = DECK + "stages: [{name: a, steps: 1, timestep: 0.5 fs}]"
    mdsim.call("run", deck)
    assert mdsim.log()["angle"][0] == pytest.approx(317.56 / 2 * np.radians(23.24) ** 2, rel=1e-4)
    mdsim.call("run", deck, "--overwrite", sets=["system.constraints=h-bonds"])
    assert mdsim.log()["angle"][0] == 0


def test_a_constraint_of_function_2_holds_across_the_boundary(mdsim):
    top = edited(WATER, a=("[ settles ]\n1 1 0.1 0.1633", "[ constraints ]\n1 2 2 0.1\n1 3 2 0.1"))
    write(mdsim, top.replace("0.41", "0"), gro([(0.02, 1, 1), (2.92, 1, 1), (0.02, 1.1, 1)]))
    stages = "stages: [{name: a, steps: 1, timestep: 1 fs}]"
    mdsim.call("run", DECK + stages, sets=["system.constraints=from-file"])
    rows = (mdsim.folder / "out/final.gro").read_text().splitlines()[2:4]
    assert float(rows[0][20:28]) - float(rows[1][20:28]) == pytest.approx(0.1, abs=2e-3)


def test_coordinates_with_no_box_need_the_deck_to_say_vacuum(mdsim):
    write(mdsim, TOP, gro(edge=0))
    assert "add 'box: none'" in mdsim.call("check", DECK, status=2).stderr
    in_vacuum = total(mdsim, sets=["system.box=none"])
    write(mdsim, TOP)
    assert total(mdsim, sets=["system.box=none"]) == in_vacuum != total(mdsim)


def test_atom_types_count_only_where_they_are_used(mdsim):
    def topology(used):
        rows = ["[ defaults ]", "1 2", "[ atomtypes ]"]
        rows += [f"T{n} 12 0 A 0.3 0.1" for n in range(5000)] + ["[ moleculetype ]\nM 1\n[ atoms ]"]
        rows += [f"{n + 1} T{n} 1 R X 1" for n in range(used)]
        return "\n".join([*rows, "[ system ]\nTest\n[ molecules ]\nM 1"])

    write(mdsim, topology(7))
    assert mdsim.json("energy", DECK)["atoms"] == 7
    write(mdsim, topology(5000))
    refusal = mdsim.call("check", DECK, status=2).stderr
    assert "4097 atom types are more than the limit of 4096" in refusal
