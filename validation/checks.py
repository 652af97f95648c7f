"""Checks against reference values, and how their verdicts are counted and reported.

A check passes, fails or is not run. Only a comparison of finite numbers can pass.
"""

import json
import math
import os
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

PASSED, FAILED, NOT_RUN = "passed", "FAILED", "NOT RUN"
# The exit status when nothing failed but some check was not run. Automake gives it that meaning.
EXIT_NOT_RUN = 77


@dataclass
class Curve:
    """A line in one of the plots of support/plots.py."""

    plot: str
    label: str
    x: list[float]
    y: list[float]

    @staticmethod
    def rounded(plot: str, label: str, x: Iterable[float], y: Iterable[float]) -> "Curve":
        """Keeps five digits of each value, since curves are stored in results/."""
        return Curve(plot, label, *([float(f"{each:.5g}") for each in axis] for axis in (x, y)))


@dataclass
class Check:
    """Passes if `found` is within `tolerance` of `expected`."""

    name: str
    found: float
    expected: float
    tolerance: float
    standard_error: float = 0.0
    curve: Curve | None = None

    @property
    def deviation(self) -> float:
        return abs(self.found - self.expected)

    @property
    def passes(self) -> bool:
        is_finite = all(map(math.isfinite, (self.found, self.expected, self.tolerance)))
        return bool(is_finite and self.deviation <= self.tolerance)

    @property
    def verdict(self) -> str:
        return PASSED if self.passes else FAILED

    def __str__(self) -> str:
        error = f"+- {self.standard_error:.1e}" if self.standard_error else ""
        return (
            f"{self.name:<44} {self.found:12.6g} {error:<10}  expected {self.expected:11.6g}"
            f" within {self.tolerance:7.2g}  {self.verdict}"
        )


class AtLeast(Check):
    """Passes if `found` is no more than `tolerance` below `expected`."""

    @property
    def deviation(self) -> float:
        return max(self.expected - self.found, 0)


class Aborted(Check):
    """Stands for the checks of a case that ended with an error. It counts as failed."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name} ({reason})", math.nan, math.nan, math.nan)

    def __str__(self) -> str:
        return f"{self.name}  {self.verdict}"


class NotRun(Aborted):
    """Stands for checks that could not be made, for example because a tool is missing."""

    @property
    def verdict(self) -> str:
        return NOT_RUN


def relative_check(name: str, found: float, expected: float, relative_tolerance: float) -> Check:
    return Check(name, float(found), expected, relative_tolerance * abs(expected))


Case = Callable[[], Sequence[Check]]


def run_case(name: str, case: Case) -> Sequence[Check]:
    """Returns at least one check, so that no case can vanish from the count."""
    try:
        return case() or [NotRun(name, "the case made no checks")]
    except Exception as error:
        traceback.print_exc()
        return [Aborted(name, f"ended with {type(error).__name__}")]


def summarize(verdicts: Sequence[str]) -> str:
    text = f"{verdicts.count(PASSED)} of {len(verdicts)} checks passed"
    others = (f", {verdicts.count(each)} {each}" for each in (FAILED, NOT_RUN) if each in verdicts)
    return text + "".join(others)


def exit_status(verdicts: Sequence[str]) -> int:
    if FAILED in verdicts:
        return 1
    return EXIT_NOT_RUN if NOT_RUN in verdicts or not verdicts else 0


def run_checks(cases: Mapping[str, Case], jobs: int = 1) -> int:
    """Runs the cases, `jobs` at a time, prints their checks, and returns the exit status.

    If ROIL_CHECKS names a file, the checks are also written there as JSON, for run_all.py.
    """
    checks: list[Check] = []
    with ThreadPoolExecutor(jobs) as pool:
        for of_case in pool.map(run_case, cases, cases.values()):
            print(*of_case, sep="\n", flush=True)
            checks += of_case
    if "ROIL_CHECKS" in os.environ:
        records = [
            asdict(check) | {"deviation": check.deviation, "verdict": check.verdict}
            for check in checks
        ]
        Path(os.environ["ROIL_CHECKS"]).write_text(json.dumps(records, default=float))
    verdicts = [check.verdict for check in checks]
    print(summarize(verdicts))
    return exit_status(verdicts)
