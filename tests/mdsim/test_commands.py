"""The commands other than `run` and `energy`, and how a deck and a device are chosen."""

import gzip
import re

import pytest

from program import MELT, amber, example
from runner import examples_with

EXAMPLES = examples_with("system")


def test_init_lists_every_example(mdsim):
    assert list(mdsim.json("init")["examples"]) == EXAMPLES


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_whole_where_init_copies_it(mdsim, name):
    mdsim.call("init", None, name)
    report = mdsim.json("check", mdsim.folder / f"{name}.yaml")
    assert report["device_bytes"] > 100 * report["atoms"]
    # The protein is as tleap leaves it, and its deck starts by minimising.
    is_raw = name in ("protein", "villin")
    assert [text for text in report["warnings"] if not is_raw or "clash" not in text] == []


def test_init_keeps_a_deck_that_was_edited(mdsim):
    (mdsim.folder / "melt.yaml").write_text("mine")
    assert "--overwrite" in mdsim.call("init", None, "melt", status=2).stderr
    assert (mdsim.folder / "melt.yaml").read_text() == "mine"


def test_check_prints_sizes_and_derived_settings(mdsim):
    text = mdsim.call("check", example("water")).stdout
    for line in ["atoms: +2742", "constraints: +2742", "cutoff: +0.9 nm", r"grid: +\d+, \d+, \d+"]:
        assert re.search(line, text), text
    assert list(mdsim.folder.iterdir()) == []


def test_check_warns_of_a_net_charge(mdsim):
    report = mdsim.json("check", amber("triclinic"))
    assert report["charge"] == 2
    assert "the net charge is +2.00 e" in report["warnings"][0]


def test_bench_times_steps_that_allocate_nothing(mdsim, device):
    deck = amber("vacuum") + "stages: [{name: a, steps: 1, timestep: 2 fs}]"
    report = mdsim.json("bench", deck, "--seconds", "0.1", "--device", device)
    assert report["ns_per_day"] == pytest.approx(2e-6 * 86400e6 / report["us_per_step"])
    assert report["precision"] == "mixed"

    report = mdsim.json("bench", MELT, "--seconds", "0.2", "--profile", "--device", device)
    assert report["allocations"] == 0
    assert report["device_bytes"] > 0
    assert sum(kernel["us_per_step"] for kernel in report["kernels"].values()) > 0
    assert [path.name for path in mdsim.folder.iterdir()] == ["deck.yaml"]


def test_auto_says_when_it_falls_back_and_gpu_never_does(mdsim):
    report = mdsim.json("devices")
    has_gpu = any(gpu["usable"] for gpu in report["gpus"])
    said = mdsim.call("energy", MELT, "--device", "auto").stderr
    assert ("running on the CPU" in said) != has_gpu
    mdsim.call("energy", MELT, "--device", "gpu", status=0 if has_gpu else 4)


def test_a_deck_may_be_gzipped_and_have_any_path(mdsim):
    deck = mdsim.folder / "mes données/fusion 1.yaml.gz"
    deck.parent.mkdir()
    deck.write_bytes(gzip.compress(MELT.replace("\n", "\r\n").encode("utf-8-sig")))
    assert mdsim.json("energy", deck) == mdsim.json("energy", MELT)
