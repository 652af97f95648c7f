import argparse

import numpy as np
import pytest

import exchange
import kills
from program import PROGRAM, amber, example

WATER = (
    amber("triclinic")
    + """\
seed: 4
exchange: {temperatures: [300 K, 301 K, 302 K], every: 10 fs}
stages:
  - name: relax
    minimize: {max_force: 1 kJ/mol/nm, max_steps: 5}
  - name: run
    steps: 40
    timestep: 2 fs
    velocities: {temperature: 300 K}
    thermostat: {type: v-rescale, temperature: 300 K}
    barostat: {type: c-rescale, pressure: 1 bar}
    restraints: [{select: protein, k: 100 kJ/mol/nm^2}]
output:
  log: {every: 5 steps}
  trajectory: {every: 10 steps}
  gyration: {every: 10 steps, select: protein}
"""
)


@pytest.mark.parametrize("has_barostat", [False, True])
def test_each_temperature_keeps_its_means(device, has_barostat):
    options = argparse.Namespace(mdsim=PROGRAM, device=device, quick=True)
    assert [str(each) for each in exchange.compare(options, has_barostat) if not each.passes] == []


def test_replicas_trade_places_and_resume_with_the_same_bits(mdsim, device):
    options = ["--device", device, "--reproducible"]
    mdsim.call("run", WATER, *options)
    whole, log = kills.contents(mdsim.folder / "out"), mdsim.log()
    assert "T2/gyration.csv" in whole
    places = np.array([log[f"T{index}.replica"] for index in range(3)])
    assert (np.sort(places, axis=0).T == [0, 1, 2]).all()
    assert len(set(places[1])) > 1
    mdsim.call("run", WATER, *options, "--overwrite", sets=["stages.run.steps=20"])
    mdsim.call("run", WATER, *options)
    assert kills.contents(mdsim.folder / "out") == whole


def test_an_exchange_allocates_nothing(mdsim, device):
    changes = ["exchange={temperatures: [1, 1.01], every: 5 steps}"]
    options = ["--device", device, "--seconds", "0.2"]
    report = mdsim.json("bench", example("exchange"), *options, sets=changes)
    assert report["steps"] >= 10
    assert report["allocations"] == 0


def test_temperatures_that_are_too_far_apart_are_warned_of(mdsim):
    changes = ["exchange={temperatures: [1, 3], every: 10 steps}", "stages.sample.steps=500"]
    assert "between T0 and T1" in mdsim.call("run", example("exchange"), sets=changes).stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("exchange.temperatures=[1]", "needs two or more"),
        ("exchange.temperatures=[1, 1.2, 1.1]", "must be above the one before it"),
        ("exchange.temperatures=[1.1, 1.2]", "no stage has a thermostat that stays at the first"),
        ("output.msd={every: 10 steps}", "has no meaning under 'exchange'"),
    ],
)
def test_what_cannot_be_right_is_refused(mdsim, change, cause):
    assert cause in mdsim.call("run", example("exchange"), sets=[change], status=2).stderr
