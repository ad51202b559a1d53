"""Element types that a schema forbids: the table against `onnx.defs`, and the errors against ONNX Runtime."""

import json
import os
import random
import re
from pathlib import Path

import pytest
from onnx import defs
from onnx_models import parse, save, shaped, shapes
from operator_cases import CASES
from test_onnx_operators import DTYPES, NOT_LOADED, SIZES, bound, run_all
from test_onnx_operators import analyze as analyze_trials

SOURCE = (Path(__file__).parents[2] / "lib/dialects/onnx/type_constraints.c").read_text()
ROW = re.compile(r'{"(\w+)", (\d+), "(.*?)", {([^}]*)}(?:,\s+.(\w).)?}')
TABLES = {"": "standard", "ai.onnx.ml": "ml", "ai.onnx.preview.training": "training"}
C_NAMES = {
    "bool": "I1", "float": "F32", "double": "F64", "float16": "F16", "bfloat16": "BF16",
    "complex64": "COMPLEX_F32", "complex128": "COMPLEX_F64", "float4e2m1": "F4E2M1FN", "float8e8m0": "F8E8M0FNU",
}  # fmt: skip
TRIALS_FOR_A_CASE = int(os.environ.get("SHAPED_ROUNDS", "3"))


def c_name(tensor_type):
    name = tensor_type.removeprefix("tensor(").removesuffix(")")
    return C_NAMES.get(name) or name.replace("uint", "ui").replace("int", "i").replace("float", "f").upper()


def rows_in_source(table):
    sets = {}

    def evaluate(text):
        text = re.sub(r"ONLY\((\w+)\)", r"{'\1'}", text).replace("& ~", "- ")
        return eval(text, {}, sets) or set()

    for name, text in re.findall(r"#define (\w+) +(.*)", SOURCE):
        sets[name] = evaluate(text)
    body = re.search(rf" {table}\[\] = {{(.*?)\n}};", SOURCE, re.DOTALL)[1]
    return [
        (name, int(since), operands, [evaluate(text.strip()) for text in allowed.split(",")], result)
        for name, since, operands, allowed, result in ROW.findall(body)
    ]


def constraints_of(schema):
    variables = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
    sets = {}

    def tensor_types(part):
        return {c_name(each) for each in variables.get(part.type_str, [part.type_str]) if each.startswith("tensor")}

    def letter(part):
        sets.setdefault(part.type_str, tensor_types(part))
        repeats = "" if part.option.name != "Variadic" else "+" if part.is_homogeneous else "*"
        return chr(ord("a") + list(sets).index(part.type_str)) + repeats

    operands, first = "".join(map(letter, schema.inputs)), schema.outputs[0]
    has_choice = first.type_str not in sets and len(tensor_types(first)) > 1 and first.option.name != "Variadic"
    result = letter(first) if has_choice else ""
    return operands, list(sets.values()) or [set()], result


@pytest.mark.parametrize("domain", TABLES)
def test_the_table_is_what_onnx_defines(domain):
    schemas = defs.get_all_schemas_with_history()
    assert {schema.domain for schema in schemas} == TABLES.keys()
    assert f"LAST_OPSET_LISTED = {defs.onnx_opset_version()} " in SOURCE
    rows = []
    for schema in sorted(schemas, key=lambda schema: (schema.name, schema.since_version)):
        row = (schema.name, schema.since_version, *constraints_of(schema))
        if schema.domain == domain and not (rows and rows[-1][0] == row[0] and rows[-1][2:] == row[2:]):
            rows.append(row)
    assert rows_in_source(TABLES[domain]) == rows


def with_other_types(case, random):
    """One operand changes its type, alone or with all others that have that type."""
    chosen, dtype = random.choice([x for x in case.operands if x]), random.choice(sorted(DTYPES.keys() - {"string"}))
    changes_all = random.random() < 0.5
    return case._replace(
        operands=[
            x._replace(dtype=dtype, contents=1, is_told=False)
            if x is chosen or (x and changes_all and x.dtype == chosen.dtype)
            else x
            for x in case.operands
        ]
    )


def test_onnx_runtime_refuses_to_load_each_error(tmp_path):
    seeded, refused = random.Random(0), []
    for case in CASES:
        if case.domain not in TABLES or not case.operands:
            continue
        trials = [with_other_types(bound(case, SIZES[0]), seeded) for _ in range(TRIALS_FOR_A_CASE)]
        refused += [
            trials[int(note["op"][1:])]
            for note in analyze_trials(trials, tmp_path)["diagnostics"]
            if (note["severity"], note["code"]) == ("error", "forbidden-type") and re.fullmatch(r"n\d+", note["op"])
        ]
    assert len(refused) > 300
    assert [trial for trial, outcome in zip(refused, run_all(refused)) if not str(outcome).startswith(NOT_LOADED)] == []


def findings(tmp_path, text, opset=21, status=1):
    model = parse(text)
    model.opset_import[0].version = opset
    answer = json.loads(shaped("analyze", save(model, tmp_path / "m.onnx"), "--json", status=status).stdout)
    return [f"{note['severity']}[{note['code']}] {note['op']}" for note in answer["diagnostics"]], shapes(answer)


def test_a_forbidden_type_keeps_the_shapes(tmp_path):
    notes, found = findings(tmp_path, "g (bool[n, 4] a, bool[4, 2] b) => (y) { y = MatMul(a, b) }")
    assert (notes, found["y"]) == (["error[forbidden-type] y"], ["n", 2])
    assert b"allows i32, i64, ui32, ui64, bf16, f16, f32, f64" in shaped("check", tmp_path / "m.onnx", status=1).stdout


def test_one_mistake_is_one_error(tmp_path):
    notes, _ = findings(tmp_path, "g (float[n] a, int64[n] b) => (z) { y = Max(a, a, b) z = Neg(y) }")
    assert notes == ["error[forbidden-type] y"]


@pytest.mark.parametrize(("opset", "is_error"), [(6, True), (13, True), (14, False), (26, False)])
def test_the_opset_decides(tmp_path, opset, is_error):
    notes, _ = findings(tmp_path, "g (int8[n] x) => (y) { y = Relu(x) }", opset, status=is_error)
    assert notes == ["error[forbidden-type] y"] * is_error


def test_an_opset_past_the_table_is_not_checked(tmp_path):
    assert findings(tmp_path, "g (int8[n] x) => (y) { y = MatMul(x, x) }", 27, status=0)[0] == []


def test_integer_constants_of_an_old_opset_get_one_warning(tmp_path):
    text = "g () => (a, b) { a = Constant<value = int64 {1}>() b = Constant<value = int64 {2}>() }"
    assert findings(tmp_path, text, 8, status=0)[0] == ["warning[forbidden-type] a"]
