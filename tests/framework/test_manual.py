"""The manual agrees with the programs."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml

from flows import CYLINDER
from runner import ROOT

PAGES = [ROOT / "README.md", ROOT / "inputs/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SNIPPETS = {
    f"{page.parent.name}-{page.stem}-{number}": text
    for page in PAGES
    for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL))
}
FLOW_KEYS = {"fluid", "bodies", "boundaries", "solver"}
MOLECULES = "{system: {topology: a, coordinates: b}}"


def program_for(deck, mdsim, fluidsim):
    return fluidsim if FLOW_KEYS & deck.keys() else mdsim


def test_the_reference_is_what_the_program_generates(program):
    page = ROOT / f"docs/{program.program.name}/keys.md"
    assert page.read_text() == program.call("generate", None, "reference").stdout


@pytest.mark.parametrize("path", sorted(ROOT.glob("inputs/*/*.yaml")), ids=lambda path: path.stem)
def test_each_example_and_its_defaults_fit_the_schema(mdsim, fluidsim, path):
    deck = yaml.safe_load(path.read_text())
    schema = json.loads(program_for(deck, mdsim, fluidsim).call("generate", None, "schema").stdout)
    jsonschema.validate(deck, schema)
    deck["stages"][0]["durration"] = 1
    with pytest.raises(jsonschema.ValidationError, match="durration"):
        jsonschema.validate(deck, schema)


@pytest.mark.parametrize("name", SNIPPETS)
def test_each_deck_in_the_manual_has_sound_keys(mdsim, fluidsim, name):
    """A part of a deck goes into a whole one. Keys are judged before the files that they name."""
    deck = yaml.safe_load(SNIPPETS[name])
    program = program_for(deck, mdsim, fluidsim)
    if "restraints" in deck:
        deck = {"stages": [{"name": "a", "minimize": {}, **deck}]}
    deck = yaml.safe_load(CYLINDER if program is fluidsim else MOLECULES) | deck
    if "solver" in SNIPPETS[name]:
        program.call("check", SNIPPETS[name])
        return
    if "bodies" in SNIPPETS[name]:
        deck["domain"] = {"min": ["0 m"] * 3, "max": ["2 m"] * 3, "cells": [8] * 3}
        del deck["boundaries"]
    files = re.findall(
        r'"(?:topology|coordinates|index|file|mesh|start_from)": "(.*?)"', json.dumps(deck)
    )
    for file in files:
        (program.folder / file).parent.mkdir(exist_ok=True)
        (program.folder / file).touch()
    (program.folder / "gromacs/top").mkdir(parents=True)
    done = subprocess.run(
        program.command("check", json.dumps(deck)),
        cwd=program.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 or any(
        f"{program.folder / file}:" in done.stderr for file in files
    ), done.stderr


def test_the_table_of_other_engines_names_real_keys(mdsim):
    rows = re.findall(
        r"^\| `(.*?)` \|", (ROOT / "docs/mdsim/other-engines.md").read_text(), re.MULTILINE
    )
    assert len(rows) > 20
    for row in rows:
        assert mdsim.json("explain", None, row.split(":")[0].split("`")[0])["entries"]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_explain_takes_a_key_as_it_is_typed_and_suggests_one(mdsim):
    (entry,) = mdsim.json("explain", None, "stages.production.barostat.tau=1ps")["entries"]
    assert (entry["key"], entry["default"]) == ("stages.barostat.tau", "`2 ps`; under `lj`, `2`")
    assert "thermostat" in mdsim.call("explain", None, "termostat", status=2).stderr


def test_bash_completes_commands_and_keys(program):
    script = program.call("generate", None, "completion").stdout
    name = program.program.name

    def completed(before, start):
        line = f"COMP_WORDS=({name} {before} {start}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))"
        call = f'_{name} {name} {start} {before or name}; echo "${{COMPREPLY[@]}}"'
        return subprocess.check_output(["bash", "-c", f"{script}{line}; {call}"], text=True).split()

    assert completed("", "su") == ["submit"]
    assert completed("explain", "output.log.") == ["output.log.every"]
    assert completed("--device", "c") == ["cpu"]


def test_one_command_writes_the_validation_page(fluidsim):
    page = fluidsim.folder / "page.md"
    page.write_text((ROOT / "docs/validation.md").read_text())
    command = [sys.executable, ROOT / "validation/run_all.py", "cavity", "--quick", "--device=cpu"]
    subprocess.run([*command, "--page", page, "--results", page.parent], check=True)
    assert "| `cavity` | quick | CPU | 2 of 2 |" in page.read_text()
    assert "| `copper` |  |  |  | **Not run** |" in page.read_text()
    assert (page.parent / "images/cavity.png").stat().st_size > 10_000
