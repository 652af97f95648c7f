"""`mdsim import` of LAMMPS scripts. reference.json has what LAMMPS gives for some of them."""

import json
import math

import numpy as np
import pytest
import yaml

from imported import imported, imported_text, refusals
from program import DATA
from small_data import waters

SCRIPTS = DATA / "lammps/scripts"
REFERENCE = json.loads((SCRIPTS / "reference.json").read_text())

MELT = """\
lattice fcc 0.8
region box block 0 4 0 4 0 6
create_box 1 box
create_atoms 1 box
mass 1 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
velocity all create 1 42
"""

SLAB = f"""\
units metal
boundary p p f
lattice fcc 3.6
region box block 0 3 0 3 -1 5
create_box 1 box
region slab block INF INF INF INF 0 4
create_atoms 1 region slab
pair_style eam
pair_coeff 1 1 {DATA}/lammps/manybody/Cu.eam
region base block INF INF INF INF INF 0.6
region grip block INF INF INF INF 3.4 INF
group base region base
group grip region grip
group mobile subtract all base grip
velocity mobile create 300 1
"""


def deck_of(mdsim, name):
    return mdsim.call("import", None, SCRIPTS / name).stdout


def stages_of(mdsim, script):
    return imported(mdsim, {"in.test": script})["stages"]


def number(text):
    return float(str(text).split()[0])


@pytest.mark.parametrize("name", sorted(REFERENCE.keys() - {"in.pushed"}))
def test_the_atoms_energy_and_pressure_are_those_of_lammps(mdsim, name):
    result = mdsim.json("energy", deck_of(mdsim, name), "--precision=double")
    expected = REFERENCE[name]
    axes = ["xx", "yy"] if name == "in.flat" else ["xx", "yy", "zz"]
    assert result["atoms"] == expected["atoms"]
    energy = result["total"] + result["dispersion_correction"]
    # LAMMPS's erfc is a polynomial, which is good to 1e-7 of each of the Coulomb terms.
    assert energy == pytest.approx(expected["pe"], rel=1e-6, abs=1e-4 if name == "in.opls" else 0)
    # These two have a shrink-wrapped box and a tail, which `energy` leaves out of the pressure.
    if name not in ("in.shapes", "in.formulas"):
        pressure = np.mean([result["virial_pressure"][axis] for axis in axes])
        assert pressure == pytest.approx(expected["virial_pressure"], rel=1e-5)


@pytest.mark.parametrize("name", ["in.formulas", "in.funcfl", "in.flat"])
def test_the_first_row_of_the_log_has_the_pressure_of_lammps(mdsim, name):
    mdsim.call("run", deck_of(mdsim, name), "--precision=double")
    log = mdsim.log()
    # Under in.flat's Langevin bath the centre of mass has its share too, which adds kT / V.
    drift = log["temperature"][0] / log["volume"][0] if name == "in.flat" else 0
    assert log["pressure"][0] - drift == pytest.approx(REFERENCE[name]["press"], rel=1e-5)


def test_each_run_keeps_its_own_intervals(mdsim):
    script = (
        MELT + "fix 1 all nve\nthermo 10\nrun 20\nthermo 15\ndump 1 all xyz 5 out.xyz\nrun 30\n"
    )
    assert [stage["output"] for stage in stages_of(mdsim, script)] == [
        {"log": {"every": "10 steps"}, "trajectory": {"write": False}},
        {"log": {"every": "15 steps"}, "trajectory": {"every": "5 steps"}},
    ]


def test_a_charged_slab_gets_its_correction(mdsim):
    script = "atom_style charge\nboundary p p f\n" + MELT.replace("lj/cut", "lj/cut/coul/long")
    script += "set type 1 charge 0.01\nkspace_style pppm 1e-4\nkspace_modify slab 3.0\nrun 0\n"
    assert imported(mdsim, {"in.slab": script})["forces"]["slab_correction"] is True


def test_a_sound_run_after_a_refused_one_adds_no_message(mdsim):
    script = MELT.replace("lj/cut", "lj/kut") + "fix 1 all nve\nrun 5\n"
    script += "pair_style lj/cut 2.5\npair_coeff * * 1 1\nrun 5\n"
    (line,) = refusals(mdsim, {"in.test": script})
    assert "in.test:6" in line


def test_indenters_and_walls_push_as_in_lammps(mdsim):
    mdsim.call("run", deck_of(mdsim, "in.pushed"), "--precision=double")
    energy, expected = mdsim.log()["potential_energy"], REFERENCE["in.pushed"]
    assert energy[[0, -1]] == pytest.approx([expected["pe"], expected["last_pe"]], rel=1e-5)


def test_a_flat_system_stays_flat_at_its_temperature(mdsim, device):
    deck = deck_of(mdsim, "in.flat")
    soft, hard = yaml.safe_load(deck)["stages"]
    assert (soft["pair_scale"], hard["pair"][0]["shift"]) == ([1, 15], True)
    sets = ["output.trajectory={every: 100 steps, velocities: true}", "stages.1.steps=1500"]
    mdsim.call("run", deck, "--device", device, sets=sets)
    log, count = mdsim.log(), REFERENCE["in.flat"]["atoms"]
    assert np.ptp(mdsim.frames("position/value")[..., 2]) == 0
    assert log["kinetic_energy"][-1] == pytest.approx((count - 1) * log["temperature"][-1])
    assert log["temperature"][-20:].mean() == pytest.approx(0.6, rel=0.1)


@pytest.mark.parametrize(
    "change",
    [
        "stages.0.applied_forces=[{name: a, force: [0, 0, 1]}]",
        "stages.0.indenters=[{name: a, shape: sphere, center: [1, 1, 1], radius: 1, k: 1}]",
        "stages.0.heat=[{name: a, power: 1}]",
    ],
)
def test_what_would_leave_the_plane_is_refused(mdsim, change):
    done = mdsim.call("check", deck_of(mdsim, "in.flat"), sets=[change], status=2)
    assert " dimensions" in done.stderr


def test_a_plain_script_gives_a_plain_deck(mdsim):
    script = MELT + "fix 1 all npt temp 1 2 0.1 iso 3 3 1\nthermo 20\nrun 100\n"
    text = imported_text(mdsim, {"in.melt": script})
    deck = yaml.safe_load(text)
    assert deck["system"]["lattice"]["cells"] == [4, 4, 6]
    assert deck["seed"] == 42
    assert deck["output"] == {"log": {"every": "20 steps"}}
    (stage,) = deck["stages"]
    assert stage["thermostat"].pop("tau") == pytest.approx(2 * math.pi * 0.1)
    assert stage == {
        "name": "run_1",
        "steps": 100,
        "timestep": 0.005,
        "velocities": {"temperature": 1},
        "thermostat": {"type": "nose-hoover", "temperature": 1, "final_temperature": 2},
        "barostat": {"pressure": 3, "tau": 1},
    }
    assert "# Stochastic cell rescaling replaces the barostat of fix npt." in text


def test_a_script_as_people_type_it_gives_the_same_deck(mdsim):
    script = MELT + "fix 1 all langevin 1 1 2 7\nfix 2 all nve\nrun 10\n"
    typed = script.replace(" ", "\t ").replace("\n", "  # it's a $comment\r\n\r\n")
    typed = "\ufeff" + typed.replace("langevin", "langevin &\r\n")
    assert imported_text(mdsim, {"in.a": typed}) == imported_text(mdsim, {"in.a": script})


def test_a_loop_gives_a_stage_for_each_turn_and_var_sets_its_values(mdsim):
    script = MELT + (
        "variable steps index 5\nvariable t index 1.5 1 0.5\nlabel cool\n"
        "fix 1 all nvt temp $t $t 0.1\nrun ${steps}\nnext t\njump SELF cool\n"
        "fix 1 all nvt temp 1 2 0.1\nrun 70 upto start 30 stop 130\n"
    )
    stages = imported(mdsim, {"in.loop": script}, "--var", "steps=10")["stages"]
    assert [stage["steps"] for stage in stages] == [10, 10, 10, 40]
    assert [stage["thermostat"]["temperature"] for stage in stages] == [1.5, 1, 0.5, 1]
    assert stages[-1]["thermostat"]["final_temperature"] == 1.4
    assert ["velocities" in stage for stage in stages] == [True, False, False, False]


def test_a_tensile_test_may_print_what_only_the_run_gives(mdsim):
    script = MELT + (
        "fix relax all box/relax iso 0 vmax 0.001\nminimize 1e-10 1e-10 100 1000\nunfix relax\n"
        "variable tmp equal lx\nvariable L0 equal ${tmp}\n"
        'variable strain equal "(lx - v_L0)/v_L0"\n'
        "fix 1 all npt temp 1 1 0.1 y 0 0 1 z 0 0 1 drag 1\n"
        "fix 2 all deform 1 x erate 0.01 units box remap x\n"
        'fix 3 all print 10 "${strain}" file strain.txt\nrun 100\n'
    )
    relax, pull = stages_of(mdsim, script)
    assert relax["minimize"] == {"max_steps": 1000, "box": {"pressure": 0}}
    assert pull["velocities"] == {"temperature": 1}
    assert pull["strain"] == {"axis": "x", "rate": 0.01}
    assert pull["barostat"] == {"pressure": 0, "coupling": "per-axis", "axes": ["y", "z"], "tau": 1}
    (line,) = refusals(mdsim, {"in.test": script.replace("erate 0.01", "erate $(1/v_L0)")})
    assert "in.test:16: fix deform: a value here depends on results" in line


def test_atoms_that_nothing_moves_are_frozen(mdsim):
    script = SLAB + "fix 1 mobile nvt temp 300 300 0.1\ndump 1 all custom 5 a id x vx\nrun 5\n"
    mdsim.call(
        "run", imported_text(mdsim, {"in.slab": script}), sets=["output.trajectory.format=hdf5"]
    )
    first, last = mdsim.frames("position/value")
    # There are nine layers of 18 atoms, of which two at each end are held.
    is_held = (first == last).all(axis=1)
    assert is_held.tolist() == (abs(first[:, 2] - 10.8) > 5).tolist()
    assert is_held.sum() == 72


def test_held_groups_with_a_velocity_move_and_a_part_has_its_thermostat(mdsim):
    script = SLAB + (
        "region bath block INF INF INF INF 0.9 1.6\ngroup bath region bath\n"
        "velocity grip set 0.5 0 0\nfix 1 all nve\nfix 2 base setforce 0 0 0\n"
        "fix 3 grip setforce 0 0 0\nfix cool bath langevin 300 300 0.5 3\n"
        "fix pull mobile addforce 0 0.01 0\nrun 5\n"
    )
    (stage,) = stages_of(mdsim, script)
    assert stage["frozen"] == "group base"
    velocity = ["1.8 A/ps", "0 A/ps", "0 A/ps"]
    assert stage["moving"] == [{"name": "grip", "select": "group grip", "velocity": velocity}]
    assert [(bath["select"], bath["friction"]) for bath in stage["thermostats"]] == [
        ("group bath", "2 /ps")
    ]
    assert stage["applied_forces"][0]["force"][1] == "0.01 eV/A"


def test_shear_heat_and_their_averages_are_carried(mdsim):
    script = MELT.replace("block 0 4 0 4 0 6", "prism 0 4 0 4 0 6 0 0 0") + (
        "fix 1 all nvt/sllod temp 1 1 0.1\nfix 2 all deform 1 xy vel 0.4 remap v\nrun 10\n"
        "unfix 2\nfix 1 all npt temp 1 1 0.1 aniso 1 1 1 xy 0.2 0.2 1\nrun 10\n"
    )
    shear, relax = stages_of(mdsim, script)
    assert shear["strain"] == {"rates": {"xy": 0.1}}
    assert relax["barostat"]["axes"] == ["x", "y", "z", "xy"]
    assert relax["barostat"]["shear_stress"] == {"xy": -0.2}

    script = MELT + (
        "fix 1 all nve\ncompute flux all heat/flux a b c\n"
        "fix j all ave/correlate 2 10 20 c_flux[1] c_flux[2] c_flux[3]\nrun 100\nunfix j\n"
        "region hot block INF INF INF INF 0 1\nfix hot all ehex 1 5 region hot\n"
        "compute layers all chunk/atom bin/1d z lower 0.05 units reduced\n"
        "fix t all ave/chunk 5 2 10 layers temp file t.txt\nrun 10\n"
    )
    deck = imported(mdsim, {"in.heat": script})
    (source,) = deck["stages"][1]["heat"]
    assert (source["power"], source["region"]) == (5, {"z": [0, pytest.approx(5 ** (1 / 3))]})
    assert deck["output"] == {
        "green_kubo": {
            "of": ["thermal_conductivity"],
            "every": "2 steps",
            "max_lag": 0.1,
            "stages": ["run_1"],
        },
        "profiles": {"t": {"axis": "z", "bins": 20, "every": "5 steps", "stages": ["run_2"]}},
    }


def test_shake_must_name_what_roil_constrains(mdsim):
    coefficients = {"Bond Coeffs": [[450, 1]], "Angle Coeffs": [[55, 109.47]]}
    (mdsim.folder / "water.data").write_text(waters(coefficients))
    script = (
        "units real\natom_style full\nread_data water.data\npair_style lj/cut/coul/long 9\n"
        "pair_coeff 1 1 0.15 3.17\npair_coeff 2 2 0 0\nkspace_style pppm 1e-5\n"
        "bond_style harmonic\nangle_style harmonic\nfix 1 all nve\n"
        "fix 2 all shake 1e-4 20 0 m 1.0 a 1\nrun 5\n"
    )
    assert imported(mdsim, {"in.water": script})["system"]["constraints"] == "water"
    (line,) = refusals(mdsim, {"in.water": script.replace(" a 1", "")})
    assert "in.water:11: Roil constrains whole waters" in line


def test_all_that_cant_be_honoured_is_named_with_its_line(mdsim):
    script = MELT + (
        "fix 1 all rigid molecule\nvelocty all create 1 1\nfix 2 all nvt tmp 1 1 1\n"
        "displace_atoms all move 1 0 0\nneigh_modify exclude type 1 1\nrun 10\n"
    )
    lines = "\n".join(refusals(mdsim, {"in.bad": script}))
    assert "in.bad:9: fix rigid: Roil has no counterpart of the style 'rigid'" in lines
    assert "in.bad:10: velocty: no such command is known; did you mean 'velocity'?" in lines
    assert "in.bad:11: fix nvt: Roil has no counterpart of the keyword 'tmp'; did you mean" in lines
    assert "in.bad:12: displace_atoms:" in lines
    assert "in.bad:13: neigh_modify:" in lines


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("label a\njump SELF a", "limit of 200000 commands"),
        ("include in.bad", "deeper than the limit"),
        ("variable a equal v_a+1\nrun $a", "defined by itself"),
        ("run ${steps}", "'--var steps=VALUE' sets it"),
        ("run 10", "no fix, such as nve, moves any atom"),
        ("replicate 1000 1000 1000", "more atoms than the limit"),
        ("fix 1 all nve\nfix 2 all nvt temp 1 1 1\nrun 1", "another fix moves these atoms"),
        ("fix 1 all npt temp 1 1 1 iso 0 1 1\nrun 1", "no ramp of it"),
        ("fix 1 all nve\nvelocity all set 1 0 0\nrun 1", "only for atoms that feel no force"),
        ("fix 1 all nve\nrun 1\npair_modify tail yes\nrun 1", "all stages of a deck share it"),
        ("fix 1 all nve\ngroup a id 1:9\nfix 2 a setforce 0 0 0\nrun 1", "thermal velocities"),
        ("fix 1 all nve\nrun 1\ngroup a region box\nfix 1 a nve\nrun 1", "has moved the atoms"),
        ("variable k equal step^2\nfix 1 all addforce v_k 0 0\nrun 9", "to be linear in time"),
    ],
)
def test_a_script_that_a_deck_cant_stand_for_is_refused(mdsim, lines, message):
    script = ("" if lines.startswith("include") else MELT) + lines
    line = refusals(mdsim, {"in.bad": script})[0]
    assert "in.bad:" in line
    assert message in line
