"""The wheel, built from the git URL and used where nothing else of the project is."""

import doctest
import re
import shutil
import sys

from processes import ROOT, run


def test_pip_installs_the_library_and_the_command_from_a_git_url(tmp_path):
    source = f"git+{ROOT.as_uri()}#subdirectory=clients/python"
    offline = ["--no-index", "--no-deps"]
    unoptimised = ["-Ccmake.build-type=Debug", "-Ccmake.define.CMAKE_C_FLAGS_DEBUG=-O0"]
    run(sys.executable, "-m", "pip", "wheel", *offline, "--no-build-isolation", *unoptimised, "-w", tmp_path, source)
    (wheel,) = tmp_path.glob("*-cp310-abi3-*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/shaped"
    run(sys.executable, "-m", "pip", "--python", python, "install", *offline, wheel)

    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    assert doctest.DocTestParser().get_examples((ROOT / "README.md").read_text())
    for page in ("README.md", "docs/python.md"):
        run(python, "-m", "doctest", ROOT / page, cwd=tmp_path, PATH="")
    assert "past + seq" in run(command, "analyze", "examples/attention.json", cwd=tmp_path, PATH="")

    (package,) = tmp_path.glob("env/lib/*/site-packages/shaped")
    assert (package / "py.typed").exists()
    for binary in (command, package / "bin/shaped", package / "_native.abi3.so"):
        from_the_system = re.findall(r"(\w+)\.so\S* => /(?:usr/)?lib", run("ldd", binary))
        assert set(from_the_system) <= {"libc", "libm", "libdl", "libpthread"}
