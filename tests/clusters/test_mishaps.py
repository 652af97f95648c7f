"""Kills and full disks."""

import os
import shutil
import subprocess

import numpy as np
import pytest

import kills
from flows import CYLINDER
from program import MELT
from slurm import wait_for

ENDLESS = ["stages.melt.steps=1000000000"]


@pytest.mark.parametrize("name", kills.CASES)
def test_kills_at_random_instants_change_nothing(name, device):
    killed, compared, differing = kills.compare(12, device, name)
    assert killed.found > 0
    assert compared.passes and differing.passes, differing


@pytest.mark.parametrize("name", kills.CASES)
def test_a_checkpoint_goes_from_a_gpu_to_the_cpu_and_back(request, name, device):
    program, deck, _, sets = kills.CASES[name]
    runner = request.getfixturevalue(program)
    sets = [*sets, "seed=1", "output={log: {every: 4 steps}}"]
    for out, devices in {"out": [device, "cpu", device], "alone": ["cpu"] * 3}.items():
        for part, each in enumerate(devices, 1):
            options = ["--device", each, "--out", out]
            runner.call("run", deck, *options, sets=[*sets, f"stages.0.steps={8 * part}"])
    found, expected = runner.log(), runner.log("alone")
    assert list(found["step"]) == list(range(0, 25, 4))
    column = "W0.kinetic_energy" if name == "windows" else "kinetic_energy"
    np.testing.assert_allclose(found[column], expected[column], rtol=1e-3)


@pytest.mark.parametrize("size", ["8k", "200k", "700k", "1500k", "2500k"])
def test_a_full_disk_loses_nothing(fluidsim, small_disk, size):
    output = "{log: {every: 10 steps}, fields: {every: 20 steps}, checkpoint: {every: 90 steps}}"
    changes = [f"output={output}", "seed=1"]
    fluidsim.call("run", CYLINDER, sets=changes)
    small_disk(size)
    said = fluidsim.call("run", CYLINDER, "--out", "disk/out", sets=changes, status=4).stderr
    assert "No space left on device" in said
    small_disk("20m")
    fluidsim.call("run", CYLINDER, "--out", "disk/out", sets=changes)
    assert kills.contents(fluidsim.folder / "disk/out") == kills.contents(fluidsim.folder / "out")


def test_a_damaged_checkpoint_of_a_finished_run_takes_its_frames_back(mdsim):
    changes = ["output.trajectory={every: 30 steps}", "output.checkpoint={every: 150 steps}"]
    mdsim.call("run", MELT, sets=changes)
    whole = kills.contents(mdsim.folder / "out")
    os.truncate(mdsim.folder / "out/checkpoint.h5", 5000)
    assert "from step 300" in mdsim.call("run", MELT, sets=changes).stderr
    assert kills.contents(mdsim.folder / "out") == whole


def test_status_follows_a_run(mdsim):
    def status():
        return mdsim.json("status", None, "out")["runs"][0]

    with subprocess.Popen(mdsim.command("run", MELT, sets=ENDLESS), cwd=mdsim.folder) as process:
        try:
            wait_for((mdsim.folder / "out/progress.json").exists)
            wait_for(lambda: "speed" in status())
            running, text = status(), mdsim.call("status", None, "out").stdout
        finally:
            process.kill()
    assert running["status"] == "running"
    assert running["fraction"] == running["step"] / 1e9
    steps_a_second = running["speed"]["tau_per_day"] / 86400 / 0.005
    np.testing.assert_allclose(running["seconds_left"], 1e9 / steps_a_second, rtol=0.01)
    assert text.startswith("out  running   melt (1/1): 0%, ") and text.endswith(" left\n")
    assert status()["status"] == "killed"

    mdsim.call("run", MELT, "--walltime", "0.1s", sets=ENDLESS, status=75)
    assert status()["status"] == "stopped"
    mdsim.call("run", MELT, "--overwrite")
    assert (status()["status"], status()["step"]) == ("finished", 400)

    shutil.copytree(mdsim.folder / "out", mdsim.folder / "copy")
    done = mdsim.call("status", None, "out", "nowhere", "copy", status=2)
    assert done.stdout.count("finished") == 2
    assert "nowhere: is not the output folder of a run" in done.stderr
