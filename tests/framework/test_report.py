"""The report's page, and the names that users give."""

import ast
import builtins
import csv
import json
import subprocess
import symtable
import time
from html.parser import HTMLParser

import pytest

from flows import SMOKE
from program import MELT
from runner import ROOT

NAME = "=1+1</script><img src=x onerror=\"a()\">, '$b$' & é"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def report(program):
    program.call("report", None, "out")
    page = Page(program.folder / "out/report.html")
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    return page


def test_it_has_the_summarys_averages_the_analyses_and_the_sources(mdsim):
    bath = "stages.0.thermostat={type: v-rescale, temperature: 1}"
    mdsim.call("run", MELT, sets=[bath, "output.rdf={every: 100 steps, max_distance: 3}"])
    page = report(mdsim)
    average = mdsim.summary()["stages"]["melt"]["averages"]["temperature"]
    mean, error = page.text.split("standard errors")[1].split("temperature")[1].split()[0:3:2]
    assert abs(float(mean) - average["mean"]) < average["error"] / 10
    assert error.startswith(f"{average['error']:.3f}"[:4])
    for words in ["finished", "Stage: melt", "rdf: g_all", "Bussi", "tau per day"]:
        assert words in page.text
    assert page.tags.count("svg") > 6


def test_it_shows_a_flow_and_its_spectra(fluidsim):
    sets = ["domain.cells=[16,16,16]", "stages=[{name: stir, duration: 2}]"]
    fluidsim.call("run", ROOT / "inputs/turbulence/turbulence.yaml", sets=sets)
    text = report(fluidsim).text
    assert "spectra: energy" in text
    assert fluidsim.summary()["warnings"][0] in text
    # What is constant but for rounding has an average, and no plot.
    assert (text.count("injection"), text.count("skewness")) == (1, 2)
    rows = csv.DictReader((fluidsim.folder / "out/spectra.csv").read_text().splitlines())
    assert all(row["wavenumber"].isdigit() for row in rows)


def test_it_shows_an_ensemble(mdsim):
    mdsim.call("run", MELT, "--sweep", "system.lattice.density=0.71,0.83")
    assert all(word in report(mdsim).text for word in ["000", "001", "0.71", "0.83"])


def test_it_shows_a_job_that_is_running(mdsim):
    command = mdsim.command("run", MELT, "--quiet", sets=["stages.0.steps=100000000"])
    log = mdsim.folder / "out/log.csv"
    with subprocess.Popen(command, cwd=mdsim.folder) as job:
        try:
            while job.poll() is None and not (log.exists() and log.stat().st_size > 3000):
                time.sleep(0.05)
            page = report(mdsim)
        finally:
            job.terminate()
    assert "running" in page.text
    assert "svg" in page.tags


def test_a_folder_without_a_run_is_refused(mdsim):
    (mdsim.folder / "out").mkdir()
    assert "out" in mdsim.call("report", None, "out", status=2).stderr
    assert list((mdsim.folder / "out").iterdir()) == []


def test_names_stay_text(fluidsim):
    quoted = json.dumps(NAME)
    fluidsim.call("run", SMOKE, sets=[f"stages.0.name={quoted}", "bodies.0.name=-1+1"])
    assert f"Stage: {NAME}" in report(fluidsim).text
    with (fluidsim.folder / "out/log.csv").open() as file:
        headings, first, *_ = csv.reader(file)
    assert "'-1+1.drag_coefficient" in headings
    assert first[2] == f"'{NAME}"
    script = (fluidsim.folder / "out/view.py").read_text()
    assert ast.get_docstring(ast.parse(script)).startswith("Shows the results")
    assert "onerror" not in script


def global_names(scope):
    names = {each.get_name() for each in scope.get_symbols() if each.is_global()}
    return names.union(*map(global_names, scope.get_children()))


@pytest.mark.parametrize(
    ("program", "deck"), [("mdsim", MELT), ("fluidsim", SMOKE)], ids=["md", "flow"]
)
def test_a_view_has_all_that_it_uses(request, program, deck):
    runner = request.getfixturevalue(program)
    runner.call("run", deck)
    script = (runner.folder / "out/view.py").read_text()
    module = symtable.symtable(script, "view.py", "exec")
    defined = {each.get_name() for each in module.get_symbols() if each.is_local()}
    assert global_names(module) - defined - set(dir(builtins)) == {"__file__"}
    assert "from viewing" not in script


def test_a_view_that_was_edited_stays(mdsim):
    mdsim.call("run", MELT)
    (mdsim.folder / "out/view.py").write_text("mine")
    mdsim.call("run", MELT, "--overwrite")
    assert (mdsim.folder / "out/view.py").read_text() == "mine"
