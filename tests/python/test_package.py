"""What `cmake --install` and the Debian package deliver, used from outside the checkout."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from processes import ATTENTION, ROOT, SHAPED, run

PROJECTS = Path(__file__).parent / "projects"


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "--config", SHAPED.parent / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("*.deb"))


@pytest.fixture(scope="module")
def unpacked(deb):
    run("dpkg-deb", "--extract", deb, deb.parent / "a root")
    return deb.parent / "a root" / "usr"


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """Built from the last commit, unoptimised to save time. The source is gone before it is used."""
    folder = tmp_path_factory.mktemp("git")
    source = folder / "source"
    run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), source)
    run("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=None", cwd=source)
    run("cmake", "--build", "build", "-j", str(os.cpu_count()), cwd=source)
    run("cmake", "--install", "build", "--prefix", folder / "prefix", cwd=source)
    shutil.rmtree(source)
    return folder / "prefix"


@pytest.fixture(params=["unpacked", "from_git"])
def prefix(request):
    return request.getfixturevalue(request.param)


def assert_is_the_answer(text):
    assert {"name": "keys", "dtype": "f32", "shape": ["batch", 2, "past + seq", 12]} in json.loads(text)["values"]


def test_the_program_does_its_job(prefix):
    shared = prefix / "share" / "shaped"
    assert_is_the_answer(run(prefix / "bin/shaped", "analyze", "examples/attention.json", "--json", cwd=shared))
    assert sorted(os.listdir(shared / "schemas")) == sorted(os.listdir(ROOT / "schemas"))


def test_the_library_exports_its_header_and_nothing_else(prefix):
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", prefix / "lib/libshaped.so")
    declared = re.findall(r"^\w.*?\b(shaped_\w+)\(", (prefix / "include/shaped.h").read_text(), re.M)
    assert sorted(exported.split()) == sorted(declared)


def test_a_program_links_through_pkg_config(prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "shaped", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fno-lto"]
    run("cc", *strict, PROJECTS / "library/main.c", *shlex.split(flags), cwd=tmp_path)
    assert_is_the_answer(run(tmp_path / "a.out", input=ATTENTION.read_text(), LD_LIBRARY_PATH=prefix / "lib"))


def test_the_manuals_program_prints_what_the_manual_says(prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "shaped", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    run("cc", "-std=c99", "-Wall", "-Werror", PROJECTS / "library/walk.c", *shlex.split(flags), cwd=tmp_path)
    printed = run(tmp_path / "a.out", input=ATTENTION.read_text(), LD_LIBRARY_PATH=prefix / "lib")
    manual = (ROOT / "docs/library.md").read_text()
    assert (PROJECTS / "library/walk.c").read_text() in manual
    assert printed.count("\n") == 2 and printed in manual


def test_a_program_links_through_cmake(prefix, tmp_path):
    run("cmake", "-S", PROJECTS / "library", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert_is_the_answer(run(tmp_path / "answer", input=ATTENTION.read_text()))


def test_the_package_names_what_it_needs(deb):
    assert {"libc6", "libcjson1", "libuv1", "zlib1g"} <= set(run("dpkg-deb", "--field", deb, "Depends").split())
    assert "ldconfig" in run("dpkg-deb", "--info", deb, "postinst")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_checks_and_headers_are_build_steps(unpacked, tmp_path, generator):
    source, build = shutil.copytree(PROJECTS / "checks", tmp_path / "my project"), tmp_path / "build"
    model = Path(shutil.copy(ATTENTION, source))
    run("cmake", "-S", source, "-B", build, "-G", generator, f"-DCMAKE_PREFIX_PATH={unpacked}")
    assert "Checking shapes" in run("cmake", "--build", build)
    assert run(build / "buffers") == "10 keys\n"
    assert "Checking shapes" not in run("cmake", "--build", build)

    run("cmake", build, "-DLONGEST=4096")
    for _ in range(2):
        assert "fails at seq = 513" in run("cmake", "--build", build, fails=True)

    model.write_text(model.read_text().replace("[512, 24]", "[2, 24]"))
    run("cmake", build, "-DLONGEST=2")
    run("cmake", "--build", build)
    assert run(build / "buffers") == "needs seq <= 2\n"

    model.write_text(model.read_text().replace("[24, 24]", "[25, 24]"))
    for _ in range(2):
        run("cmake", "--build", build, "--target", "buffers", fails=True)


def test_the_cmake_module_works_alone(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.20)
        project(alone NONE)
        include("{ROOT}/clients/cmake/Shaped.cmake")
        shaped_check(models FILES "{ATTENTION}" STRICT)""")
    run("cmake", "-B", "build", f"-DCMAKE_PROGRAM_PATH={SHAPED.parent}", cwd=tmp_path)
    assert "requires seq <= 512" in run("cmake", "--build", "build", cwd=tmp_path, fails=True)


def options_by_command():
    commands = re.findall(r"^  (\w+) ", run(SHAPED, "--help"), re.M)
    return {command: re.findall(r"^  (--\S+)", run(SHAPED, command, "--help"), re.M) for command in commands}


def test_the_manual_has_every_command_and_option(unpacked):
    page = run("man", "--local-file", unpacked / "share/man/man1/shaped.1", LC_ALL="C", MANWIDTH=300)
    sections = {section.split()[0]: section for section in page.split("\n   shaped ")[1:]}
    for command, options in options_by_command().items():
        assert set(re.findall(r"--[a-z-]+", sections[command])) >= set(options)


def complete_in_bash(share, line):
    script = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _shaped shaped "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    return run("bash", "-c", script, "-", share / "bash-completion/completions/shaped.bash", *line.split(" ")).split()


def complete_in_fish(share, line):
    script = "source $argv[1]; complete --do-complete $argv[2]"
    out = run("fish", "--no-config", "-c", script, share / "fish/vendor_completions.d/shaped.fish", line)
    return [row.split("\t")[0] for row in out.splitlines()]


def complete_in_zsh(share, line):
    """Only a terminal's Tab key starts zsh's completion, so this types into one."""
    script = r"""zmodload zsh/zpty; zpty inner zsh -f
        zpty -w inner "fpath=(${(q)1} \$fpath); autoload compinit; compinit -uD; COLUMNS=200 LISTMAX=999"
        zpty -w inner "finish() { print FINI''SHED }; bindkey -e '^I' list-choices; print REA''DY"
        zpty -r inner out '*READY*'; zpty -w inner "$2"$'\t\C-ufinish'
        zpty -r inner out '*FINISHED*'; zpty -d inner; print -r -- $out"""
    out = run("zsh", "-f", "-c", script, "-", share / "zsh/vendor-completions", line, TERM="vt100", LINES=200)
    return re.findall(r"[a-z-]+", re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", " ", out))


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_shells_complete(unpacked, complete):
    share, options = unpacked / "share", options_by_command()
    assert set(complete(share, "shaped ")) >= options.keys()
    assert set(complete(share, "shaped check --")) >= set(options["check"])
    assert "--expect" not in complete(share, "shaped serve --")
    assert set(complete(share, "shaped reify --emit ")) >= {"mlir", "onnx", "c"}
