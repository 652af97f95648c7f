"""Input past the limits of docs/limits.md is refused soon, and in little memory."""

import gzip
import os
import subprocess

import pytest

from program import DATA, MELT, amber

pytestmark = pytest.mark.plain_build

WATER = """\
[ defaults ]
1 2
[ atomtypes ]
O 16 0 A 0.3 0.6
[ moleculetype ]
W 1
[ atoms ]
1 O 1 W O 1 0
[ molecules ]
"""
TOP = "system: {topology: a.top, coordinates: a.gro}"


def doubling(line, count):
    return "".join(line.format(k=k, last=k - 1) for k in range(1, count))


CASES = {
    "a long deck": (MELT + "#" * 5_000_000, {}, "limit of 4 MB"),
    "brackets": ("a: " + "[" * 3_900_000, {}, "deeper than the limit of 64"),
    "indents": ("".join(" " * k + "a:\n" for k in range(900)), {}, "deeper than the limit of 64"),
    "many keys": (doubling("k{k}: 1\n", 150_000), {}, "200000 values"),
    "aliases": ("a0: &a0 x\n" + doubling("a{k}: &a{k} [*a{last}, *a{last}]\n", 60), {}, "limit"),
    "long aliases": (f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 100_000}]", {}, "limit of 200 MB"),
    "merges": (
        "a0: &a0 {x: 1}\n" + doubling("a{k}: &a{k} {{<<: [*a{last}], y{k}: 1}}\n", 9000),
        {},
        "limit",
    ),
    "a selection": (
        amber("vacuum") + f"stages: [{{name: a, minimize: {{}}, frozen: {'not ' * 500_000}all}}]",
        {},
        "deeper than the limit of 64",
    ),
    "molecules": (TOP, {"a.top": WATER + "W 20000000\n" * 9}, "limit of 30000000"),
    "macros": (
        TOP,
        {"a.top": doubling("#define M{k}" + " M{last}" * 9 + "\n", 15) + "M14\n" + WATER},
        "words from macros",
    ),
    "deep includes": (
        TOP,
        {"a.top": '\n#include "1"\n'} | {str(k): f'#include "{k + 1}"\n' for k in range(1, 99)},
        "nested includes",
    ),
    "wide includes": (
        TOP,
        {"a.top": '\n#include "1"\n', "30": ""}
        | {str(k): f'#include "{k + 1}"\n' * 2 for k in range(1, 30)},
        "limit of 10000",
    ),
    "repeated includes": (
        TOP,
        {"a.top": "\n" + '#include "b"\n' * 5000, "b": "x\n" * 500_000},
        "included again",
    ),
    "types": (
        "units: real\nsystem: {topology: a.data}",
        {"a.data": "title\n1 atoms\n2000000000 atom types\n"},
        "limit of 4096",
    ),
    "atoms of a gro": (
        amber("vacuum", "a.gro"),
        {"a.gro": "title\n2000000000\n    1SOL     OW    1   0.126   1.624   1.679\n"},
        "a.gro:",
    ),
    "types of a prmtop": (
        "system: {topology: a.prmtop, coordinates: a.rst7}",
        {
            "a.prmtop": gzip.decompress((DATA / "vacuum.prmtop.gz").read_bytes())
            .decode()
            .replace("      58      10", "      58    5000", 1)
        },
        "5000 atom types are more than the limit of 4096",
    ),
    "types of a System": (
        "system: {topology: a.xml, coordinates: a.rst7}",
        {
            "a.xml": '<System type="System"><Particles>'
            + '<Particle mass="1"/>' * 50_000
            + '</Particles><Forces><Force type="NonbondedForce" method="0"><Particles>'
            + "".join(f'<Particle q="0" sig="1" eps="{n + 1}"/>' for n in range(50_000))
            + "</Particles></Force></Forces></System>"
        },
        "limit of 4096",
    ),
    "atoms of a prmtop": (
        "system: {topology: a.prmtop, coordinates: a.rst7}",
        {
            "a.prmtop": gzip.decompress((DATA / "vacuum.prmtop.gz").read_bytes())
            .decode()
            .replace("      58      10", "99999999      10", 1)
        },
        "a.prmtop:",
    ),
}


def refusal(mdsim, deck):
    with subprocess.Popen(
        mdsim.command("check", deck), cwd=mdsim.folder, stderr=subprocess.PIPE, text=True
    ) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 2, said[:1000]
    assert usage.ru_utime + usage.ru_stime < 5
    assert usage.ru_maxrss < 2_000_000
    return said


@pytest.mark.parametrize("name", CASES)
def test_a_small_file_takes_little_time_and_memory(mdsim, name):
    deck, files, cause = CASES[name]
    for file, text in ({"a.gro": "", "a.rst7": ""} | files).items():
        (mdsim.folder / file).write_text(text)
    assert cause in refusal(mdsim, deck)[-500:]


def test_a_gzipped_file_unpacks_only_so_far(mdsim):
    (mdsim.folder / "a.gz").write_bytes(gzip.compress(b"0" * 10_000_000) * 900)
    assert "limit of 1000 MB" in refusal(mdsim, amber("vacuum", "a.gz"))


def test_a_plain_file_is_judged_by_its_size(mdsim):
    with (mdsim.folder / "huge").open("w") as file:
        file.truncate(17_000_000_000)
    assert "limit of 16000 MB" in refusal(mdsim, amber("vacuum", "huge"))
