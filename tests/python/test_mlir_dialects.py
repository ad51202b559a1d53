"""Checks linalg, TOSA and what they are lowered to against MLIR's own shapes at concrete sizes.

MLIR_OPT names another `mlir-opt`, and SHAPED_ROUNDS gives a longer run.
"""

import functools
import json
import os
import re
import shutil
import subprocess

import pytest
from mlir_programs import linalg_program, listed, tensor, tosa_program
from processes import ROOT, SHAPED

ROUNDS = int(os.environ.get("SHAPED_ROUNDS", "6"))
SETTINGS = [{"a": 1, "b": 1, "c": 2, "d": 1}, {"a": 2, "b": 9, "c": 7, "d": 4}, {"a": 5, "b": 4, "c": 13, "d": 3}]
SEPARATOR = "\n// -----\n"
FUNCTIONS = {"min": min, "max": max, "bcast": lambda a, b: b if a == 1 else a}


def run_mlir_opt(text, *flags):
    program = os.environ.get("MLIR_OPT") or shutil.which("mlir-opt") or shutil.which("mlir-opt-19")
    command = [program or pytest.skip("no mlir-opt"), *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def mlir_opt(programs, *flags):
    done = run_mlir_opt(SEPARATOR.join(programs), "--split-input-file", *flags)
    assert done.returncode == 0, done.stderr[:2000]
    return done.stdout.split("// -----")


@functools.cache
def version():
    return int(re.search(r"version (\d+)", run_mlir_opt("", "--version").stdout)[1])


def analyze(text, folder, *options):
    (folder / "program.mlir").write_text(text)
    done = subprocess.run(
        [SHAPED, "analyze", folder / "program.mlir", "--json", *options], capture_output=True, check=False
    )
    answer = json.loads(done.stdout)
    assert [d["message"] for d in answer["diagnostics"] if d["code"] != "pinned-axis"] == [], text
    return answer


def with_static_argument(program, setting, casts):
    static, dynamic = tensor(setting.values()), tensor("????")
    head, body = program.split("\n", 1)
    if casts:
        return f"{head.replace(f'%x: {dynamic}', f'%s: {static}')}\n%x = tensor.cast %s : {static} to {dynamic}\n{body}"
    # An op's operand types stand in the order of its operands.
    lines = [head.replace(f"%x: {dynamic}", f"%x: {static}")]
    for line in body.splitlines():
        if found := re.fullmatch(r"(\S+ = tosa\.\w+ ([^{]*) \{.*\} : \()(.*)(\) -> .*)", line):
            pairs = zip(found[2].split(", "), found[3].split(", "), strict=True)
            line = found[1] + listed([static if name == "%x" else type for name, type in pairs]) + found[4]
        lines.append(line)
    return "\n".join(lines)


def returning_sizes(program):
    """The same function, but for returning every size of its results."""
    *body, last, _ = program.strip().splitlines()
    names, types = (part.split(", ") for part in last.removeprefix("return ").split(" : "))
    sizes = []
    for name, type in zip(names, types, strict=True):
        for axis in range(type.count("x")):
            sizes.append(f"%size{len(sizes)}")
            body.append(f"{sizes[-1]}_at = arith.constant {axis} : index")
            body.append(f"{sizes[-1]} = tensor.dim {name}, {sizes[-1]}_at : {type}")
    indices = listed(["index"] * len(sizes))
    body[0] = f"{body[0].split(' -> ')[0]} -> ({indices}) {{"
    return "\n".join([*body, f"return {listed(sizes)} : {indices}", "}"])


@functools.cache
def programs_and_sizes(family):
    """Each program, and for each setting the sizes of its results as MLIR folds them."""
    make, option = {
        "linalg": (linalg_program, False),
        "packs": (linalg_program, True),
        "tosa": (tosa_program, False),
        "lowerable": (tosa_program, True),
    }[family]
    programs = [make(seed, version(), option) for seed in range(ROUNDS)]
    texts = [returning_sizes(with_static_argument(p, s, make is linalg_program)) for p in programs for s in SETTINGS]
    folding = ["--resolve-shaped-type-result-dims", "--canonicalize"] * 6
    folded = mlir_opt(texts, "--tosa-infer-shapes", *folding)
    sizes = [[int(size) for size in re.findall(r"%c(\d+)|%", text.split("return")[1])] for text in folded]
    return programs, [sizes[i : i + len(SETTINGS)] for i in range(0, len(sizes), len(SETTINGS))]


def transform(body):
    return f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        {body.replace("ANY", "!transform.any_op")}
        transform.yield
      }}
    }}"""


def tiling(how, results):
    return transform(f"""%ops = transform.structured.match interface{{LinalgOp}} in %root : (ANY) -> ANY
        %tiled:{results} = transform.structured.{how} : (ANY) -> ({listed(["ANY"] * results)})""")


TILE_FOR = tiling("tile_using_for %ops tile_sizes [4, 3]", 3)
TILE_FORALL = tiling("tile_using_forall %ops tile_sizes [2]", 2)
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
TO_LINALG = (
    "--pass-pipeline=builtin.module(func.func(tosa-infer-shapes,"
    "tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor{}))"
)
STAGES = {
    "as written": ("linalg", "", None),
    "generic form": ("linalg", "", ["--mlir-print-op-generic"]),
    "fused": ("linalg", "", ["--linalg-generalize-named-ops", "--linalg-fuse-elementwise-ops"]),
    "tiled": ("linalg", TILE_FOR, ["--canonicalize"]),
    "forall": ("linalg", TILE_FORALL, []),
    "forall in generic form": ("linalg", TILE_FORALL, ["--mlir-print-op-generic"]),
    "tiled buffers": ("linalg", TILE_FOR, [BUFFERIZE, "--canonicalize", "--expand-strided-metadata"]),
    "while loops": ("linalg", TILE_FOR, ["--scf-for-to-while", "--canonicalize"]),
    "blocks": ("linalg", TILE_FOR, [BUFFERIZE, "--convert-scf-to-cf"]),
    "loops": ("linalg", "", [BUFFERIZE, "--convert-linalg-to-loops", "--lower-affine"]),
    "parallel loops": ("linalg", "", [BUFFERIZE, "--convert-linalg-to-parallel-loops"]),
    "affine loops": ("linalg", "", [BUFFERIZE, "--convert-linalg-to-affine-loops", "--affine-parallelize"]),
    "packs": ("packs", "", []),
    "packs in generic form": ("packs", "", ["--mlir-print-op-generic"]),
    "tosa": ("tosa", "", []),
    "tosa in generic form": ("tosa", "", ["--mlir-print-op-generic"]),
    "tosa to linalg": ("lowerable", "", [TO_LINALG.format("")]),
    "tosa to linalg, simplified": ("lowerable", "", [TO_LINALG.format(",canonicalize,cse")]),
}


@pytest.mark.parametrize("stage", STAGES)
def test_results_have_the_sizes_that_mlir_finds(stage, tmp_path):
    family, script, flags = STAGES[stage]
    programs, truths = programs_and_sizes(family)
    if script:
        (tmp_path / "script.mlir").write_text(script)
        preload = f"--transform-preload-library=transform-library-paths={tmp_path / 'script.mlir'}"
        flags = [preload, "--transform-interpreter", *flags]
    for text, truth in zip(programs if flags is None else mlir_opt(programs, *flags), truths, strict=True):
        answer = analyze(text, tmp_path, "--input", "arg0=a,b,c,d")
        formulas = [str(size) for output in answer["outputs"] for size in output["shape"]]
        for setting, sizes in zip(SETTINGS, truth, strict=True):
            assert [eval(formula, FUNCTIONS | setting) for formula in formulas] == sizes, text
            assert all(eval(r["condition"], FUNCTIONS | setting) for r in answer["requires"]), text


def named_ops():
    """A function for each row of the table that spells its maps, with `?` for every size."""
    table = (ROOT / "lib/dialects/linalg/named.c").read_text()
    for kind, name, *words in re.findall(r'(\w+)\("(\w+)",(?: +\d,)? +"([\w -]+)"(?:, +"(\w+)")?', table):
        operands = " - - ".join(filter(None, words)).split()
        element = "i32" if kind == "WINDOWS_Q" or re.search("quantized|unsigned", name) else "f32"
        types = [element if word == "-" else tensor("?" * len(word), element) for word in operands[:-1]]
        types.append(tensor("?" * len(operands[-1].strip("-")), element))
        count = sum(letter.isupper() for letter in operands[0]) * (name.count("_") > 1)
        steps = (
            (
                f"strides = dense<{[2, 3, 4][:count]}> : tensor<{count}xi64>, "
                f"dilations = dense<{[5, 6, 7][:count]}> : tensor<{count}xi64>"
            )
            if count
            else ""
        )
        names = [f"%arg{i}" for i in range(len(types))]
        yield f"""func.func @main({listed([f"{n}: {t}" for n, t in zip(names, types, strict=True)])}) -> {types[-1]} {{
          %0 = linalg.{name} {{{steps}}} ins({listed(names[:-1])} : {listed(types[:-1])})
               outs({names[-1]} : {types[-1]}) -> {types[-1]}
          return %0 : {types[-1]}
        }}"""


def test_a_named_op_requires_what_its_generic_op_does(tmp_path):
    programs = list(named_ops())
    done = run_mlir_opt(SEPARATOR.join(programs), "--split-input-file", "--linalg-generalize-named-ops")
    # Each version of MLIR lacks a few of them.
    pairs = [pair for pair in zip(programs, done.stdout.split("// -----"), strict=True) if "linalg.generic" in pair[1]]
    assert len(pairs) >= len(programs) - 6 >= 55, done.stderr
    for pair in pairs:
        named, generic = ({r["condition"] for r in analyze(text, tmp_path)["requires"]} for text in pair)
        assert named == generic and named, pair[0]
