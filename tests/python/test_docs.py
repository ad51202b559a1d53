"""Runs the sessions that the docs show, and compares what they print."""

import os
import re
import subprocess

import pytest
from processes import ROOT, SHAPED, serving, tool

# Other tests cover the container and the installed library. The ONNX models are the reader's own.
NOT_RUN = re.compile(r"docker |cc main\.c|\.onnx|shaped serve|shaped health")
FENCED = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def steps_of(page):
    """Each command, with the lines that continue it, and what it prints."""
    sessions = "".join(body for kind, body in FENCED.findall(page.read_text()) if kind == "console")
    for step in re.split(r"^\$ ", sessions, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        while command.endswith("\\") or command.count("'") % 2:
            more, _, shown = shown.partition("\n")
            command += "\n" + more
        if not NOT_RUN.search(command):
            yield command, shown


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if any(steps_of(page))]


def pattern_of(shown):
    """A line of dots stands for lines that the page leaves out."""
    return "".join(r"(.*\n)*" if line.strip() == "..." else re.escape(line) + " *\n" for line in shown.splitlines())


def write_listed_files(text, folder):
    """A listing is a file if the sentence before it names one."""
    end = 0
    for block in FENCED.finditer(text):
        paragraph = text[end : block.start()].strip().rpartition("\n\n")[2]
        for name in re.findall(rf"`(\w+\.{block[1]})`", paragraph):
            (folder / name).write_text(block[2])
        end = block.end()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_print_what_is_shown(page, tmp_path):
    tool("jq")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").symlink_to(SHAPED.parent)
    write_listed_files(page.read_text(), tmp_path)
    environment = os.environ | {"PATH": f"{SHAPED.parent}:{os.environ['PATH']}", "no_proxy": "*"}
    with serving() as daemon:
        for command, shown in steps_of(page):
            script = ["bash", "-c", "exec 2>&1; " + command.replace("localhost:8719", daemon.url)]
            done = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
            assert re.fullmatch(pattern_of(shown), done.stdout), f"$ {command}\n{done.stdout}"
