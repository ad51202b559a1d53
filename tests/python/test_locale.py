"""A host program may set a locale whose decimal point is not `.`. Nothing may depend on that."""

import os
import subprocess

import pytest
from processes import ROOT, SHAPED, run, tool

MLIR = """func.func @main(%x: tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>, %y: tensor<?xf32>) {
  %0 = stablehlo.reshape %x : (tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>>)
       -> tensor<2x1x!quant.uniform<i8:f32:0, {0.5, 0.75}>>
  %1 = arith.constant dense<[1.5, 1.0e-30, 0.12345678901234567, 3.0]> : tensor<4xf64>
  return
}"""
JSON = """{"inputs": [{"name": "x", "dtype": "f32", "shape": [1, 1, "n"]}],
  "constants": [{"name": "s", "dtype": "f32", "shape": [3], "value": [1.0, 1.0, 2.5]}],
  "ops": [{"op": "onnx.Resize", "inputs": ["x", "", "s"], "outputs": ["y"], "attrs": {"cubic_coeff_a": -0.5}}],
  "outputs": ["y"]}"""
HOST = """#include <locale.h>
#include <stdlib.h>
#include <string.h>
__attribute__((constructor)) static void set_locale(void) {
    if (!setlocale(LC_NUMERIC, "") || strcmp(localeconv()->decimal_point, ".") == 0)
        abort();
}"""


@pytest.fixture(scope="module", params=["<U002C>", "<U066B>"], ids=["comma", "two bytes"])
def environment(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locale")
    (folder / "host.c").write_text(HOST)
    run("cc", "-shared", "-fPIC", "-o", folder / "host.so", folder / "host.c")
    (folder / "map").write_text(
        "<code_set_name> UTF-8\n<mb_cur_min> 1\n<mb_cur_max> 2\n<escape_char> /\n"
        "CHARMAP\n<U002C> /x2c\n<U066B> /xd9/xab\nEND CHARMAP\n"
    )
    (folder / "source").write_text(
        f'LC_NUMERIC\ndecimal_point "{request.param}"\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    # It complains of the categories that are left out, and writes this one.
    command = [tool("localedef"), "-c", "-f", folder / "map", "-i", folder / "source", folder / "point"]
    subprocess.run(command, capture_output=True, check=False)
    return {
        "LOCPATH": str(folder),
        "LC_NUMERIC": "point",
        "LC_ALL": "",
        "LD_PRELOAD": str(folder / "host.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }


@pytest.mark.parametrize("command", [["analyze", "--json"], ["convert"]], ids=["analyze", "convert"])
@pytest.mark.parametrize(
    ("name", "text", "mark"), [("a.mlir", MLIR, "0.75"), ("a.json", JSON, "Resize")], ids=["mlir", "json"]
)
def test_the_answer_is_the_same(environment, command, name, text, mark, tmp_path):
    (tmp_path / name).write_text(text)
    plain, localized = (
        subprocess.run(
            [SHAPED, *command, tmp_path / name], capture_output=True, env=os.environ | more, cwd=ROOT, check=False
        )
        for more in ({}, environment)
    )
    assert mark in plain.stdout.decode(), plain.stderr
    assert (localized.returncode, localized.stdout, localized.stderr) == (plain.returncode, plain.stdout, plain.stderr)
