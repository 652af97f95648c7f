"""An installed Roil serves wherever it is moved to, and the example projects build against it."""

import subprocess

import numpy as np
import pytest

from program import PROGRAM
from runner import ROOT, Runner
from vtk_files import vtk_series

pytestmark = pytest.mark.plain_build


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", PROGRAM.parents[1], "--prefix", folder / "a"], check=True)
    return (folder / "a").rename(folder / "moved here")


def runner_of(program, folder):
    runner = Runner(folder)
    runner.program = program
    return runner


def built(prefix, example, name, folder):
    """Returns the example's folder too."""
    source, build = prefix / "share/roil/examples" / example, folder / "build"
    options = [f"-DRoil_ROOT={prefix}", "-DCMAKE_BUILD_TYPE=Release", "-GNinja"]
    subprocess.run(["cmake", "-S", source, "-B", build, *options], check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    return runner_of(build / name, folder), source


@pytest.mark.parametrize(("name", "example"), [("mdsim", "water"), ("fluidsim", "cavity")])
def test_a_program_has_its_examples_and_its_pages(prefix, tmp_path, name, example):
    program = runner_of(prefix / "bin" / name, tmp_path)
    program.call("init", None, example)
    assert program.json("check", tmp_path / f"{example}.yaml")["warnings"] == []
    assert "submit" in (prefix / f"share/man/man1/{name}.1").read_text()
    assert (prefix / f"share/bash-completion/completions/{name}").exists()


def test_nothing_installed_names_the_checkout(prefix):
    files = prefix.glob("lib/cmake/Roil/*")
    assert [file.name for file in files if f"{ROOT}/core" in file.read_text()] == []


def test_a_new_pair_potential_serves_in_a_deck(prefix, tmp_path):
    mie, source = built(prefix, "pair-potential", "mie", tmp_path)
    own = "{type: lennard-jones, epsilon: 1.02 kJ/mol, sigma: %r nm, cutoff: 1 nm}"
    plain = ["forces.dispersion_correction=false"]
    found = mie.json("energy", source / "argon.yaml", sets=[*plain, "forces.pair.0.n=12"])
    expected = mie.json(
        "energy",
        source / "argon.yaml",
        sets=[*plain, f"forces.pair.0={own % (0.38 / 2 ** (1 / 6))}"],
    )
    assert found["total"] == pytest.approx(expected["total"], rel=1e-5)
    assert "repulsion" in mie.call("explain", None, "forces.pair.n").stdout


def test_a_new_force_serves_in_a_deck_and_in_a_context(prefix, tmp_path, device):
    cavity, source = built(prefix, "force", "cavity", tmp_path)
    deck, options = source / "argon.yaml", ["--device", device, "--reproducible"]
    # The lattice has an atom in the middle of the box, and none other within 0.3 nm.
    single = cavity.json("energy", deck, sets=["forces.cavity.radius=3 angstrom"])
    assert single["energy"]["cavity"] == pytest.approx(500 / 2 * 0.3**2)
    assert single["total"] == pytest.approx(single["energy"]["lj"] + 22.5)
    refusal = cavity.call("check", deck, sets=["forces.cavity.k=1 nm"], status=2)
    assert "forces.cavity.k" in refusal.stderr

    def run(duration, *more):
        sets = ["seed=1", "system.lattice.cells=[4, 4, 4]", f"stages.0.duration={duration}"]
        cavity.call("run", deck, *options, *more, sets=sets)
        return cavity.log()

    run("2 ps")
    resumed = run("6 ps")
    log = run("6 ps", "--overwrite")
    assert np.array_equal(resumed["cavity"], log["cavity"])
    terms = log["lj"] + log["dispersion_correction"] + log["cavity"]
    assert log["potential_energy"] == pytest.approx(terms)
    assert 0 < log["cavity"][-1] < log["cavity"][0] / 10

    lines = subprocess.check_output([tmp_path / "build/grow"], text=True).splitlines()
    work = [float(line.split()[-2]) for line in lines]
    # The surface tension of argon, 13 mN/m, gives a sphere of 0.4 nm about 16 kJ/mol.
    assert len(work) == 4
    assert work == sorted(work)
    assert 2 < work[-1] < 40


def test_a_new_solver_gets_units_frames_and_checkpoints(prefix, tmp_path):
    nbody, source = built(prefix, "nbody", "nbody", tmp_path)

    def run(duration, *options):
        sets = ["seed=1", "stars.count=200", f"stages.0.duration={duration}"]
        nbody.call("run", source / "cluster.yaml", *options, sets=sets)
        return nbody.log()

    run("0.1 Myr")
    resumed = run("0.2 Myr")
    whole = run("0.2 Myr", "--overwrite")
    assert np.array_equal(resumed["total_energy"], whole["total_energy"])
    # A uniform ball of 2000 suns and one parsec.
    assert whole["potential_energy"][0] == pytest.approx(-2.05e40, rel=0.1)
    assert whole["total_energy"] == pytest.approx(whole["total_energy"][0], rel=1e-3)
    frames = [data.GetNumberOfPoints() for _, data in vtk_series(tmp_path / "out/frames.vtkhdf")]
    assert frames == [200] * 11
