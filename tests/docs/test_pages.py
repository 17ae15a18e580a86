"""The manual agrees with the code: its generated tables, its links, and the files and names that it mentions."""

import json
import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from core.methods.registry import METHODS
from core.problems.registry import TEMPLATES
from docs.tools.generate import ROOT, commands, pages, regenerated

TEXTS = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in pages()}
PACKAGES = ("app", "benchmarks", "core", "db", "dflboard", "jobs")
SOURCE = "\n".join(path.read_text("utf-8") for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
each_page = pytest.mark.parametrize("name", TEXTS)


@each_page
def test_the_generated_blocks_are_fresh(name):
    assert TEXTS[name] == regenerated(TEXTS[name]), "run `make docs`"


@pytest.mark.parametrize(("name", "registry"), [("templates", TEMPLATES), ("decision-focused", METHODS)])
def test_a_new_entry_appears_by_regenerating_alone(name, registry, monkeypatch):
    monkeypatch.setitem(registry.places, "novel", next(iter(registry.places.values())))
    assert "\n### novel\n" in regenerated(TEXTS[f"docs/reference/{name}.md"])


def test_the_site_builds_with_no_broken_link_and_its_search_covers_every_page(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path / "site"]
    build = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert build.returncode == 0, build.stderr
    entries = json.loads((tmp_path / "site/search/search_index.json").read_text("utf-8"))["docs"]
    expected = {name.replace("README", "index").replace(".md", ".html") for name in TEXTS}
    assert expected <= {entry["location"] for entry in entries}


def test_every_picture_and_table_is_linked():
    files = [*(ROOT / "docs/images").iterdir(), *(ROOT / "docs/results/tables").iterdir()]
    assert not [path.name for path in files if f"/{path.name})" not in "".join(TEXTS.values())]


@each_page
def test_the_files_modules_and_variables_that_it_names_exist(name):
    text = TEXTS[name]
    for path in re.findall(rf"(?<![\w/.-])(?:{'|'.join(PACKAGES)}|docs|tests)/[\w/.-]*[\w/]", text):
        assert (ROOT / path).exists()
    for module, part in re.findall(r"python -m ([\w.]+)(?: (\w[\w.]*\w))?", text):
        named = ROOT / f"{module}/{part}".replace(".", "/")
        assert named.with_suffix(".py").exists() or (named / "__main__.py").exists()
    for target in re.findall(r"`make ([\w-]+)`", text):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
    for variable in re.findall(r"DFLBOARD_(?:MAX_)?([A-Z_]+)", text):
        assert f"`DFLBOARD_{variable}`" in commands() or re.search(rf'"(DFLBOARD_)?{variable}"', SOURCE)


def test_the_architectures_registry_lines_lead_to_the_five_interfaces():
    lines = re.findall(r'`"([^"]+)": "([\w.]+:\w+)"`', TEXTS["docs/architecture.md"])
    bases = {base.__name__ for _, place in lines for base in resolve_name(place).__mro__}
    assert bases >= {"Template", "Method", "Predictor", "Layout", "Targets"}


def test_the_pages_that_the_code_names_exist():
    for name in re.findall(r"docs/[\w/-]+\.md", SOURCE + (ROOT / "compose.yaml").read_text("utf-8")):
        assert name in TEXTS


def test_every_warning_is_listed():
    warnings, _ = TEXTS["docs/reference/warnings.md"].split("\n## Errors\n")
    lines = re.findall(r"(?m)^- (`.*?`): ", warnings)
    listed = re.findall(r"`([a-z_]+)`", " ".join(lines))
    assert set(listed) == set(re.findall(r'Notice\(\s*"(\w+)"', SOURCE))
