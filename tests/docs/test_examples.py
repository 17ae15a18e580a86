"""Runs the manual's examples. Each page starts in an empty folder, with a new home folder, and its blocks go in order.

- A block whose first line is a comment with a file's name is saved as that file.
- An `sh` block holds `dflboard` commands, which must succeed. If its first line starts with `# Needs`, as for Docker or
  the network, it is not run, and only its `dflboard` options and `make` targets are looked up.
- A `python` block is executed.
- A `toml` block must be a valid suite or study, or a valid part of a study.
- A `text` block is what the block before it prints. Each line is looked for, up to any `…`.
"""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
import typer

from app.cli import invoke
from app.commands.registry import cli
from core.study.file import parse_study
from core.suites.schema import parse_suite
from docs.tools.generate import ROOT, pages

FENCE = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
PLUGIN = ROOT / "docs" / "example_plugin"
STUDY = {
    "data": {"features": "data.csv"},
    "problem": {"template": "top_k", "k": 1},
    "methods": [{"name": "pfl"}],
}
BLOCKS = {path.relative_to(ROOT).as_posix(): FENCE.findall(path.read_text("utf-8")) for path in pages()}


def commands(block):
    return list(filter(None, (shlex.split(line, comments=True) for line in block.splitlines())))


def run_commands(block, capfd):
    printed = ""
    for program, *arguments in commands(block):
        assert Path(program).name == "dflboard", f"start the block with '# Needs ...' if it needs {program}"
        arguments, file = (arguments[:-2], arguments[-1]) if ">" in arguments else (arguments, None)
        with pytest.raises(SystemExit) as ending:
            invoke(arguments)
        out, err = capfd.readouterr()
        assert ending.value.code == 0, err
        assert "Warning" not in err
        if file:
            Path(file).write_text(out, "utf-8")
        printed += out
    return printed


def look_up_commands(block):
    for program, *arguments in commands(block):
        if program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text("utf-8")
        elif program == "dflboard":
            command = typer.main.get_command(cli).commands[arguments[0]]
            known = {option for parameter in command.params for option in parameter.opts}
            assert {word for word in arguments if word.startswith("--")} <= known


def check_toml(block):
    given = tomllib.loads(block)
    if "project" in given:
        assert block in (PLUGIN / "pyproject.toml").read_text("utf-8")
    elif "problems" in given:
        parse_suite(given)
    else:
        parse_study(STUDY | given)


@pytest.mark.parametrize("name", [name for name in BLOCKS if BLOCKS[name]])
def test_the_examples_of_a_page_work(name, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DFLBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DFLBOARD_WORKERS", "1")
    monkeypatch.syspath_prepend(PLUGIN)
    names, printed = {}, ""
    for language, block in BLOCKS[name]:
        if file := re.match(r"[#\\] ([\w/]+\.\w+)\n", block):
            Path(file[1]).write_text(block, "utf-8")
        if language == "sh" and block.startswith("# Needs"):
            look_up_commands(block)
        elif language == "sh":
            printed = run_commands(block, capfd)
        elif language == "python":
            exec(block, names)
            printed = capfd.readouterr().out
        elif language == "toml":
            check_toml(block)
        elif language == "text":
            for line in block.splitlines():
                assert line.partition("…")[0] in printed
