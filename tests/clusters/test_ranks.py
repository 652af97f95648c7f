"""Flows and ensembles on several MPI ranks."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import kills
import ranks
from flows import CYLINDER
from program import MELT
from runner import find_program
from slurm import wait_for

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="no MPI")

FIELDS = ["output={log: {every: 10 steps}, fields: {every: 20 steps}}", "seed=1"]


def start(count, runner, *words, sets=()):
    command = [*ranks.launcher(count), *runner.command(*words, sets=sets)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=runner.folder, text=True, **pipes)


def finish(process, status=0):
    """What it printed, and its messages of error."""
    try:
        printed, said = process.communicate(timeout=120)
    finally:
        process.terminate()
    assert process.returncode == status, said
    return printed, [line for line in said.splitlines() if line.startswith("error:")]


def children(process):
    return sorted(
        map(int, Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split())
    )


@pytest.mark.parametrize(
    "name",
    ["trt", "cumulant", "flat-tunnel", "refined", "refined-flat", "spectral", "spectral-flat"],
)
def test_a_flow_is_the_same_on_any_ranks_and_resumes_on_others(name, device):
    checks = ranks.compare(str(find_program("fluidsim")), device, name)
    assert [str(check) for check in checks if not check.passes] == []


def test_an_ensemble_is_dealt_to_the_ranks(mdsim, device):
    options = [
        "--device",
        device,
        "--reproducible",
        "--sweep",
        "stages.melt.timestep=0.005,0.5,0.004",
    ]
    printed, errors = finish(start(2, mdsim, "run", MELT, "--json", *options), status=3)
    assert [run["status"] for run in json.loads(printed)["runs"]] == [
        "finished",
        "failed",
        "finished",
    ]
    assert len(errors) == 1 and "out/001" in errors[0]
    mdsim.call("run", MELT, *options, "--out", "alone", status=3)
    assert kills.contents(mdsim.folder / "out/002") == kills.contents(mdsim.folder / "alone/002")


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ("fluid.viscosty=1", 2, "did you mean 'viscosity'"),
        ("domain={min: [0 m, 0 m], max: [2.2 m, 0.1 m], cells: [110, 5]}", 2, "ranks"),
        ("fluid.acceleration=[1000 m/s^2, 0 m/s^2]", 3, "step"),
    ],
)
def test_an_error_ends_all_ranks_with_one_message(fluidsim, change, status, cause):
    sets = [change, "bodies=[]", "boundaries={}", "output={}"]
    _, errors = finish(start(3, fluidsim, "run", CYLINDER, sets=sets), status)
    assert len(errors) == 1 and cause in errors[0]


def test_an_error_that_only_a_later_rank_finds_is_told(fluidsim):
    sets = ['initial.velocity=["sqrt(0.3-y)", 0 m/s]']
    _, errors = finish(start(3, fluidsim, "run", CYLINDER, sets=sets), status=2)
    assert len(errors) == 1 and "initial.velocity" in errors[0]


def test_one_molecular_system_takes_one_rank(mdsim):
    _, errors = finish(start(2, mdsim, "run", MELT), status=2)
    assert len(errors) == 1 and "give --replicas or --sweep" in errors[0]
    assert not (mdsim.folder / "out").exists()


@pytest.mark.parametrize("command", ["check", "bench"])
def test_other_commands_answer_once(fluidsim, command):
    options = ["--seconds", "0.1"] if command == "bench" else []
    printed, _ = finish(start(2, fluidsim, command, CYLINDER, "--json", *options))
    assert json.loads(printed)["cells"]


def test_a_signal_to_one_rank_stops_all_with_a_checkpoint(fluidsim):
    endless = [*FIELDS[1:], "output={}", "stages=[{name: run, steps: 1e9}]"]
    process = start(2, fluidsim, "run", CYLINDER, sets=endless)
    wait_for((fluidsim.folder / "out/progress.json").exists)
    os.kill(children(process)[-1], signal.SIGTERM)
    assert finish(process, status=75)[1] == []
    assert fluidsim.summary()["status"] == "stopped"
    steps = fluidsim.summary()["step"] + 5
    fluidsim.call("run", CYLINDER, sets=[*endless, f"stages.0.steps={steps}"])
    assert fluidsim.summary()["step"] == steps


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
@pytest.mark.parametrize("kind", ["flow", "ensemble"])
def test_a_signal_to_mpirun_leaves_a_checkpoint(fluidsim, kind, sent):
    """Only SIGUSR1 is passed on as it is. After the others, mpirun soon kills the ranks."""
    endless = [*FIELDS[1:], "output={}", "stages=[{name: run, steps: 1e9}]"]
    sweep = "--sweep=fluid.density=1 kg/m^3,2 kg/m^3"
    options, outs = ([], ["out"]) if kind == "flow" else ([sweep], ["out/000", "out/001"])
    process = start(2, fluidsim, "run", CYLINDER, *options, sets=endless)
    try:
        wait_for(lambda: all((fluidsim.folder / out / "progress.json").exists() for out in outs))
        process.send_signal(sent)
        process.communicate(timeout=60)
    finally:
        process.terminate()
    assert [fluidsim.summary(out)["status"] for out in outs] == ["stopped"] * len(outs)
    reached = [fluidsim.summary(out)["step"] for out in outs]
    more = [*endless, f"stages.0.steps={max(reached) + 1}"]
    said = fluidsim.call("run", CYLINDER, *options, sets=more).stderr
    assert kind == "ensemble" or f"step {reached[0]}" in said
    assert [fluidsim.summary(out)["step"] for out in outs] == [max(reached) + 1] * len(outs)


@pytest.mark.parametrize("words", [["--version"], ["run", "--help"], ["generate", "schema"]])
def test_a_question_is_answered_once_and_waits_for_no_other_rank(mdsim, words):
    command = [mdsim.program, *words]
    expected = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    on_last_rank = ["sh", "-c", '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || exec "$@"', "sh"]
    for wrapper in ([], on_last_rank):
        done = subprocess.run(
            [*ranks.launcher(2), *wrapper, *command], capture_output=True, text=True, timeout=60
        )
        assert (done.returncode, done.stdout) == (0, expected), done.stderr


def test_a_full_disk_ends_all_ranks_and_loses_nothing(fluidsim, small_disk):
    fluidsim.call("run", CYLINDER, sets=FIELDS)
    words = ["run", CYLINDER, "--out", "disk/out"]
    small_disk("700k")
    _, errors = finish(start(2, fluidsim, *words, sets=FIELDS), status=4)
    assert len(errors) == 1 and "No space left on device" in errors[0]
    small_disk("20m")
    finish(start(3, fluidsim, *words, sets=FIELDS))
    found, expected = (kills.contents(fluidsim.folder / out) for out in ("disk/out", "out"))
    assert {key for key in expected if found[key] != expected[key]} <= {"log.csv"}
