"""A check that is not made, or that cannot fail, never counts as passed."""

import json
import math
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import kills
import run_all
import workflows
from checks import EXIT_NOT_RUN, AtLeast, Check, NotRun, run_checks
from fluid import ahmed
from runner import ROOT

GOOD = Check("good", 1.01, 1, 0.1)


@pytest.mark.parametrize(
    "check",
    [
        Check("infinite tolerance", 1, 2, math.inf),
        Check("undefined tolerance", 1, 1, math.nan),
        Check("undefined result", math.nan, 1, 1),
        AtLeast("infinite result", math.inf, 1, 0),
        AtLeast("too low", 0.8, 1, 0.1),
        NotRun("skipped", "needs a tool"),
    ],
    ids=lambda check: check.name,
)
def test_only_finite_numbers_within_the_tolerance_pass(check):
    assert GOOD.passes and AtLeast("high", 9, 1, 0).passes
    assert not check.passes


@pytest.mark.parametrize(
    ("case", "status", "summary"),
    [
        (lambda: [GOOD], 0, "2 of 2 checks passed"),
        (lambda: [Check("bad", 2, 1, 0.1)], 1, "1 of 2 checks passed, 1 FAILED"),
        (lambda: 1 / 0, 1, "1 of 2 checks passed, 1 FAILED"),
        (lambda: [], EXIT_NOT_RUN, "1 of 2 checks passed, 1 NOT RUN"),
        (lambda: [NotRun("a", "needs a tool")], EXIT_NOT_RUN, "1 of 2 checks passed, 1 NOT RUN"),
    ],
)
def test_every_case_shows_in_the_summary_and_the_status(capsys, case, status, summary):
    assert run_checks({"first": case, "second": lambda: [GOOD]}) == status
    assert capsys.readouterr().out.splitlines()[-1] == summary


def test_no_cases_is_no_success():
    assert run_checks({}) == EXIT_NOT_RUN


def test_runs_that_write_nothing_do_not_agree(tmp_path):
    with pytest.raises(RuntimeError, match="holds no results"):
        kills.contents(tmp_path)
    (tmp_path / "log.csv").write_text("step\n0\n")
    check = workflows.compare_outputs("tensile", tmp_path, tmp_path)
    assert not check.passes and "trajectory.xyz" in check.name


@pytest.mark.parametrize(("drag", "passes"), [(0.654, False), (0.29, True)])
def test_the_ahmed_drag_is_held_to_the_experiment(drag, passes):
    time = np.linspace(0, 0.8, 400)
    log = {"time": time, "max_speed": np.full(400, 25.0)}
    log["car.drag_coefficient"] = drag + 0.01 * np.sin(300 * time)
    assert [check.passes for check in ahmed.check_log(10, log, True)] == [True, True, passes]


def test_a_missing_tool_shows_in_the_record_and_the_table(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(run_all.BEGIN + run_all.END)
    shutil.copy(ROOT / "validation/results/ranks.json", tmp_path)
    command = [sys.executable, ROOT / "validation/run_all.py", "ranks", "--quick", "--device=cpu"]
    done = subprocess.run(
        [*command, "--page", page, "--results", tmp_path],
        env=os.environ | {"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == EXIT_NOT_RUN, done.stderr
    assert done.stdout.splitlines()[-1] == "== 0 of 2 checks passed, 2 NOT RUN; see ranks"
    assert json.loads((tmp_path / "ranks.json").read_text())["passed"] == 0
    assert "| 0 of 2 | **Not run:** trt (needs mpirun)" in page.read_text()


def test_the_validation_page_shows_the_stored_results(tmp_path):
    page = shutil.copyfile(ROOT / "docs/validation.md", tmp_path / "page.md")
    run_all.write_page(page, ROOT / "validation/results")
    assert page.read_text() == (ROOT / "docs/validation.md").read_text()


def run_ci(folder, test_output="", reference_status=None):
    """Runs .ci/run in a project whose tools do nothing. Without a status, it has no references."""
    project = folder / "project"
    tools = dict.fromkeys(["clang-format-14", "clang-tidy-14", "shellcheck", "ruff", "mypy"], "")
    tools["git"] = "[[ $* != *fmt* ]]"
    tools["cmake"] = "mkdir -p build/tidy && touch build/tidy/unity_0.cxx"
    tools["python"] = f"exit {reference_status}"
    scripts = {f"bin/{name}": text for name, text in tools.items()}
    scripts["scripts/test"] = f"echo '{test_output}'"
    scripts["scripts/setup.sh"] = (ROOT / "scripts/setup.sh").read_text() + (
        "venv=$PWD; PATH=$PWD/bin:$PATH; install_with_apt() { :; }; install_python_tools() { :; }"
        "; install_with_conda() { :; }"
    )
    scripts[".ci/run"] = (ROOT / ".ci/run").read_text()
    for name, text in scripts.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(f"#!/usr/bin/env bash\n{text}\n")
        (project / name).chmod(0o755)
    (project / "environment.yml").touch()
    if reference_status is not None:
        for name in ("alchemy", "amber", "charmm", "gromacs", "nep", "plumed"):
            (folder / "shared/reference/md-more" / name).mkdir(parents=True)
        (folder / "shared/reference/md").mkdir()
    done = subprocess.run([project / ".ci/run"], capture_output=True, text=True)
    return done.returncode, done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("test_output", "reference_status", "status", "last_line"),
    [
        ("9 passed in 1.00s", 0, 0, "All checks passed"),
        ("", None, 0, "NOT RUN: the comparison with reference energies"),
        ("", EXIT_NOT_RUN, 0, "NOT RUN: some reference energies"),
        ("", 1, 1, "the comparison with ../shared/reference/md failed"),
        ("\t7 - A.B/gpu (Skipped)\n9 passed, 12 skipped in 1.00s", 0, 0, "NOT RUN: 13 skipped"),
    ],
)
def test_the_last_line_of_ci_says_what_was_not_run(
    tmp_path, test_output, reference_status, status, last_line
):
    found_status, found_line = run_ci(tmp_path, test_output, reference_status)
    assert found_status == status and last_line in found_line
