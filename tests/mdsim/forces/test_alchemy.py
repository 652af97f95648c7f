"""The `alchemy` section, for one state at a time. test_energy.py compares states with GROMACS."""

import json
import shutil

import numpy as np
import pytest

from program import COPPER, DATA, MELT, amber

DOUBLE = ("--precision", "double")
BORESCH = "[index 21, index 24, index 27, index 2, index 3, index 4]"


def sample(mdsim, name):
    """The deck of a reference, whose files are copied into the program's folder."""
    for file in ("hybrid.top", "hybrid.gro", "plain.gro"):
        shutil.copyfile(DATA / "alchemy" / file, mdsim.folder / file)
    deck = json.loads((DATA / f"alchemy/{name}.reference.json").read_text())["deck"]
    if deck["forces"]["electrostatics"]["method"] == "pme":
        del deck["forces"]["electrostatics"]
    stage = {"name": "a", "steps": 20, "timestep": "1 fs", "velocities": {"temperature": "300 K"}}
    stages = [{"name": "relax", "minimize": {"max_steps": 60}}, stage]
    return json.dumps(
        deck | {"seed": 1, "stages": stages, "output": {"log": {"every": "10 steps"}}}
    )


def edit_topology(mdsim, old, new):
    path = mdsim.folder / "hybrid.top"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_state_a_of_a_topology_is_the_plain_system(mdsim):
    deck = sample(mdsim, "hybrid_field")
    states = mdsim.json("energy", deck, *DOUBLE)["states"]
    plain = mdsim.call("energy", deck, *DOUBLE, "--json", sets=["alchemy=null"])
    assert json.loads(plain.stdout)["total"] == pytest.approx(states[0]["total"], abs=1e-8)
    assert "state B" in plain.stderr
    chosen = mdsim.json("energy", deck, *DOUBLE, "--state", "2")
    assert chosen["total"] == pytest.approx(states[2]["total"], abs=1e-8)


def test_a_gromos_bond_changes_the_square_of_its_length(mdsim):
    """GROMACS 2022.5 gives this energy, but twice the derivative."""
    deck = sample(mdsim, "hybrid_field")
    edit_topology(mdsim, "0.150  7.0e6", "0.150  7.0e6  0.144  8.1e6")
    sets = ["alchemy.states={bonded: [0.4, 0.3999, 0.4001]}"]
    found = mdsim.json("energy", deck, *DOUBLE, sets=sets)
    assert found["energy"]["bond"] == pytest.approx(19.672058487, abs=1e-7)
    middle, below, above = found["states"]
    assert middle["dhdl"]["bonded"] == pytest.approx((above["total"] - below["total"]) / 2e-4)


def test_a_molecule_of_an_amber_file_is_decoupled_into_vacuum(mdsim):
    """Without periodic images, nothing acts on a lone molecule from outside."""
    deck = amber("vacuum") + "alchemy: {decouple: all, states: 3}\n"
    plain = mdsim.json("energy", amber("vacuum"), *DOUBLE)["total"]
    for state in mdsim.json("energy", deck, *DOUBLE)["states"]:
        assert state["total"] == pytest.approx(plain, abs=1e-8)
        assert state["dhdl"] == pytest.approx(dict.fromkeys(state["dhdl"], 0), abs=1e-8)


def test_a_decoupled_atom_of_a_crystal_takes_its_pairs_along(mdsim, device):
    deck = MELT + "alchemy: {decouple: index 7, states: {vdw: [0, 1]}}\n"
    coupled, gone = mdsim.json("energy", deck, *DOUBLE, "--device", device)["states"]
    assert gone["total"] == pytest.approx(coupled["total"] * (1 - 2 / 500), rel=1e-12)


def test_the_log_has_dhdl_with_the_dispersion_correction(mdsim, device):
    deck = json.loads(sample(mdsim, "decouple_two"))
    deck["stages"] = [{"name": "a", "steps": 1, "timestep": "0.1 fs"}]
    options = (json.dumps(deck), *DOUBLE, "--state", "1", "--device", device)
    sets = ["system.constraints=none", "forces.dispersion_correction=true"]
    states = mdsim.json("energy", *options, sets=sets)["states"]
    mdsim.call("run", *options, sets=sets)
    tail = states[3]["dispersion_correction"] - states[0]["dispersion_correction"]
    assert tail > 0.1
    log, expected = mdsim.log(), states[1]["dhdl"]
    assert log["dhdl_vdw"][0] == pytest.approx(expected["vdw"] + tail, abs=0.01)
    assert log["dhdl_coulomb"][0] == pytest.approx(expected["coulomb"], abs=0.05)


def test_a_bond_to_hydrogen_is_constrained_unless_its_length_changes(mdsim):
    deck, sets = sample(mdsim, "hybrid_field"), ["system.constraints=h-bonds"]
    edit_topology(mdsim, "DU   0   1.0 ", "DU   1   1.0 ")
    plain = mdsim.json("check", deck, sets=[*sets, "alchemy=null"])["constraints"]
    assert plain == 3 + 2 + 180
    assert mdsim.json("check", deck, sets=sets)["constraints"] == plain - 1
    sets += ["system.hydrogen_mass=1.5 amu", "stages.1.timestep=3 fs"]
    assert "stays flexible" in mdsim.call("check", deck, sets=sets).stderr


@pytest.mark.parametrize("name", ["hybrid_beutler", "decouple_two"])
def test_a_resumed_window_has_the_same_bits(mdsim, device, name):
    deck = sample(mdsim, name)

    def run(steps, *more):
        options = ["--device", device, "--reproducible", "--state", "1", *more]
        mdsim.call("run", deck, *options, sets=[f"stages.1.steps={steps}"])
        return np.array([mdsim.log()[column] for column in ("dhdl_vdw", "total_energy")])

    run(30)
    assert np.array_equal(run(140), run(140, "--overwrite"))


def test_boresch_restraints_grow_with_their_lambda(mdsim):
    deck = sample(mdsim, "decouple_field")
    sets = [f"alchemy.boresch.atoms={BORESCH}", "alchemy.states={restraint: [0, 0.25]}"]

    def restraint(*more):
        found = mdsim.json("energy", deck, *DOUBLE, "--state", "1", sets=[*sets, *more])
        assert found["states"][1]["dhdl"]["restraint"] == pytest.approx(
            4 * found["energy"]["restraint"], abs=1e-6
        )
        return found["energy"]["restraint"]

    assert restraint() == pytest.approx(0, abs=1e-12)
    lines = (mdsim.folder / "plain.gro").read_text().splitlines()[2:]
    a, b = (np.array(lines[k][20:].split(), float) for k in (27, 2))
    expected = 0.25 * 4184 / 2 * (np.linalg.norm(a - b) - 0.3) ** 2
    assert restraint("alchemy.boresch.distance=0.3 nm") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (["states.vdw=[0, 1]"], "has 2 values, but 'coulomb' has 4"),
        (["states.vdw=[0, 0.5, 1.2, 1]"], "at most 1"),
        (["states.vdw=[-0.1, 0.5, 1, 1]"], "alchemy.states.vdw[0]"),
        (["state=4"], "count from 0 to 3"),
        (["decouple=index 0:3"], "cuts a molecule: it has atom 4 (C4 of MOL 2) but not atom 5"),
        (["soft_core={alpha: 0.5}"], "in state 1 (coulomb 0.4, vdw 0.3), atom 1 (O1 of MOL 2) has"),
        (["states={coulomb: [0], vdw: [1]}"], "with no repulsion and no soft core"),
        (["to=all"], "nothing would change"),
        (["decouple=null"], "give 'decouple', or a GROMACS topology with a state B"),
        ([f"boresch.atoms={BORESCH}", "boresch.distance=1 nm"], "half of the box"),
        ([f"boresch.atoms={BORESCH}", "boresch.angles=[90 deg, 176 deg]"], "held in a line"),
        ([f"boresch.atoms={BORESCH.replace('4]', '4:5]')}"], "must pick one atom, not 2"),
        ([f"boresch.atoms={BORESCH.replace('4]', '2]')}"], "the same atom"),
    ],
)
def test_bad_sections_are_refused(mdsim, settings, said):
    deck = json.loads(sample(mdsim, "decouple_two"))
    sets = [f"alchemy.{each}" for each in settings]
    assert said in mdsim.call("check", json.dumps(deck), sets=sets, status=2).stderr


def test_boresch_atoms_that_lie_in_a_line_are_refused(mdsim):
    row = "[index 0, index 4, index 8, index 1, index 2, index 3]"
    deck = MELT + f"alchemy: {{decouple: index 3, boresch: {{atoms: {row}}}}}\n"
    assert "lie in a line, at 180.0 degrees" in mdsim.call("check", deck, status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[ pairs ]", "[ constraints ]\n1 3 2 0.24 0.25\n[ pairs ]", "length of a constraint"),
        ("1  8  1  0.109  280000", "1 8 7 0.3 100 0.4 100", "[ bonds ] of function 7"),
        ("CB   0.35", "CX   0.35", "'CX', which is not in [ atomtypes ]"),
        ("[ pairs ]", "[ position_restraints ]\n1 1 5 5 5 0 0 0\n[ pairs ]", "position restraint"),
    ],
)
def test_a_change_that_roil_cannot_make_is_refused_only_with_alchemy(mdsim, old, new, said):
    deck = sample(mdsim, "hybrid_field")
    edit_topology(mdsim, old, new)
    message = mdsim.call("check", deck, status=2).stderr
    assert said in message and "hybrid.top:" in message
    mdsim.call("energy", deck, sets=["alchemy=null"])


def test_forces_that_cannot_follow_lambda_are_refused(mdsim):
    def refusal(deck, *sets):
        sets = ["alchemy.decouple=all", *sets]
        return mdsim.call("energy", deck, sets=sets, status=2).stderr

    assert "many-body" in refusal(COPPER)
    assert "explicit solvent" in refusal(amber("vacuum"), "forces.implicit_solvent.model=obc2")
    assert "'lennard-jones'" in refusal(MELT, "forces.pair=[{type: soft, a: 1, cutoff: 1}]")
    assert "has a state B in the topology" in refusal(sample(mdsim, "hybrid_field"))
    assert "the limit is 2000" in refusal(MELT, "system.replicate=[2, 2, 2]")


def test_a_list_that_is_left_out_is_warned_of(mdsim):
    done = mdsim.call("check", sample(mdsim, "hybrid_field"), sets=["alchemy.states.bonded=null"])
    assert "has no list for 'bonded'" in done.stdout + done.stderr


def test_a_change_of_the_net_charge_is_warned_of(mdsim):
    assert "changes by +0.80 e" in mdsim.call("energy", sample(mdsim, "hybrid_beutler")).stderr
