import ast
import re
import shlex
from pathlib import Path

import click
import pytest

from hrmatch.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def layers():
    rows = re.findall(r"^\| (`[\w`, ]+`) \|", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.MULTILINE)
    return {name: level for level, row in enumerate(rows) for name in re.findall(r"\w+", row)}


def test_imports_point_only_upwards():
    levels = layers()
    files = sorted((ROOT / "hrmatch").glob("*/**/*.py"))
    assert {file.relative_to(ROOT / "hrmatch").parts[0] for file in files} == levels.keys()
    wrong = []
    for file in files:
        own = file.relative_to(ROOT / "hrmatch").parts[0]
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hrmatch."):
                other = node.module.split(".")[1]
                if other != own and levels.get(other, -1) >= levels[own]:
                    wrong.append(f"{file.name} of {own} imports {other}")
    assert wrong == []


def test_every_command_is_documented():
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    names = [
        f"{name} {sub}".strip()
        for name, command in cli.commands.items()
        for sub in (command.commands if isinstance(command, click.Group) else [""])
    ]
    assert [name for name in names if not re.search(rf"(`|hrmatch ){name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_examples_run_on_the_demo(demo, run, capsys):
    readme = PAGES[0].read_text("utf-8")
    commands = re.findall(r"^    hrmatch -w hrmatch-demo (.+?)(?:\s+#.*)?$", readme, re.MULTILINE)
    assert commands
    assert all(run(demo, *shlex.split(command)).stdout.strip() for command in commands)
    (example,) = re.findall(r"```python\n(.+?)```", readme, re.DOTALL)
    exec(example.replace('"hrmatch-demo"', repr(str(demo.path))), {})
    assert len(capsys.readouterr().out.splitlines()) == 3
