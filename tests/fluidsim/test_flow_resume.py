"""On the CPU, a run that is interrupted gives the same bits as one that is not."""

import gzip
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest

from flows import SMOKE
from runner import ROOT

DATASETS = ["fields.vtkhdf", "views/coarse.pvd", "surfaces.vtkhdf", "tracers.vtkhdf"]


def results(fluidsim):
    found = {name: [vars(frame) for frame in fluidsim.frames(name)] for name in DATASETS}
    averages = {name: stage["averages"] for name, stage in fluidsim.summary()["stages"].items()}
    return found | {"log": fluidsim.log(), "wake": fluidsim.samples("wake"), "averages": averages}


@pytest.mark.parametrize(
    ("collision", "precision"), [("trt", "single"), ("regularized", "half"), ("cumulant", "double")]
)
def test_a_finished_run_is_extended(fluidsim, device, collision, precision):
    options = ["--precision", precision, "--device", device, "--reproducible"]
    changes = [f"solver.collision={collision}", "stages.settle.steps=301"]
    fluidsim.call("run", SMOKE, *options, sets=changes)
    whole = results(fluidsim)
    fluidsim.call("run", SMOKE, *options, "--overwrite", sets=[*changes, "stages.more.steps=124"])
    assert "from step 425" in fluidsim.call("run", SMOKE, *options, sets=changes).stderr
    np.testing.assert_equal(results(fluidsim), whole)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 75), (signal.SIGKILL, -9)])
def test_an_interrupted_run_opens_and_resumes(fluidsim, number, status):
    changes = ["stages.settle.steps=1200"]
    fluidsim.call("run", SMOKE, sets=changes)
    whole = results(fluidsim)
    shutil.rmtree(fluidsim.folder / "out")

    log = fluidsim.folder / "out/log.csv"
    command = fluidsim.command("run", SMOKE, "--quiet", sets=changes)
    with subprocess.Popen(command, cwd=fluidsim.folder) as process:
        while process.poll() is None and not (log.exists() and log.read_text().count("\n") > 16):
            time.sleep(0.002)
        process.send_signal(number)
    assert process.returncode == status
    for name in DATASETS:
        found = [vars(frame) for frame in fluidsim.frames(name)]
        assert 1 < len(found) < len(whole[name])
        np.testing.assert_equal(found, whole[name][: len(found)])

    assert "resuming" in fluidsim.call("run", SMOKE, sets=changes).stderr
    np.testing.assert_equal(results(fluidsim), whole)


def test_a_run_goes_on_in_another_precision(fluidsim):
    fluidsim.call("run", SMOKE)
    expected = fluidsim.log()["cylinder.force_x"][-1]
    fluidsim.call("run", SMOKE, "--overwrite", "--precision", "double", sets=["stages.1.steps=99"])
    fluidsim.call("run", SMOKE)
    assert fluidsim.log()["cylinder.force_x"][-1] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("lost", "cause"), [("samples/wake.csv", "is missing"), ("fields.vtkhdf", "it has 0 frames")]
)
def test_a_resume_needs_the_files_that_its_checkpoint_counts_on(fluidsim, lost, cause):
    fluidsim.call("run", SMOKE, sets=["stages.more.steps=1"])
    (fluidsim.folder / "out" / lost).unlink()
    said = fluidsim.call("run", SMOKE, status=2).stderr
    assert lost in said and cause in said


def test_another_flow_does_not_resume(fluidsim):
    fluidsim.call("run", SMOKE)
    said = fluidsim.call("run", SMOKE.replace("1.2*y", "1.3*y"), status=2).stderr
    assert "boundaries.x-.velocity[0]: is '1.3*y" in said


@pytest.mark.parametrize("kind", ["trt", "regularized", "spectral"])
def test_a_run_of_the_first_release_resumes(fluidsim, device, kind):
    """A stored folder has the log of a whole run, and a checkpoint from the middle of it.

    Never make it again: a later format of checkpoint gets a folder of its own.
    """
    stored = ROOT / "tests/fluidsim/format_1"
    out = shutil.copytree(
        stored / kind, fluidsim.folder / "out", ignore=shutil.ignore_patterns("deck.yaml")
    )
    (out / "checkpoint.h5").write_bytes(gzip.decompress((out / "checkpoint.h5.gz").read_bytes()))
    with h5py.File(out / "checkpoint.h5") as checkpoint:
        assert checkpoint.attrs["roil_checkpoint_version"] == 1
    deck, changes = stored / "deck.yaml", [f"solver.collision={kind}"]
    if kind == "spectral":
        deck, changes = stored / kind / "deck.yaml", []
    assert "in stage 'more'" in fluidsim.call("run", deck, "--device", device, sets=changes).stderr
    for name in ("log", "samples/probe"):
        expected, found = fluidsim.log(stored / kind, name), fluidsim.log(name=name)
        for skipped in ("stage", "divergence"):
            expected.pop(skipped, None)
        for column, values in expected.items():
            tolerance = 1e-3 * np.abs(values).max() + 1e-7 * (column == "mean_dye")
            np.testing.assert_allclose(found[column], values, atol=tolerance, err_msg=column)


@pytest.mark.parametrize("stencil", ["d2q9", "d3q27"])
def test_a_checkpoint_with_the_cumulant_collisions_populations_resumes(fluidsim, device, stencil):
    """The folder is from commit 57dbb62, which stored the populations and relaxed their cumulants.

    Its log is that of a whole run in double precision, and its checkpoint is from step 75.
    """
    stored = ROOT / "tests/fluidsim/cumulant_populations" / stencil
    out = fluidsim.folder / "out"
    out.mkdir()
    shutil.copy(stored / "log.csv", out)
    (out / "checkpoint.h5").write_bytes(gzip.decompress((stored / "checkpoint.h5.gz").read_bytes()))
    done = fluidsim.call("run", stored / "deck.yaml", "--device", device, "--precision", "double")
    assert "from step 75" in done.stderr
    expected, found = fluidsim.log(stored), fluidsim.log()
    del expected["stage"]
    for column, values in expected.items():
        np.testing.assert_allclose(found[column], values, rtol=1e-9, atol=1e-12, err_msg=column)
