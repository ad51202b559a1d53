"""Compares shaped with ONNX Runtime on seeded variants of branches, loops, sequences and calls.

In a run that completes, every stated size is the true one and every requirement holds. In a run that
fails, not every op was called safe. A program marked exact must also give `y` a formula. The simplified
program gives the same `y`, and refuses the same non-empty sizes.

SHAPED_ROUNDS=200 gives a longer run.
"""

import json
import os
import random
import subprocess

import numpy as np
import onnx
import pytest
from onnx_models import SHAPED, analyze, parse, save, shapes
from simplified import Pair, Refused, counting, load
from test_differential import evaluate

ROUNDS = int(os.environ.get("SHAPED_ROUNDS", "12"))
FOREVER = 2**63 - 1
INPUTS = "float[a, b, c] x, int64 k, bool flag"


def program(body, functions=""):
    """`na`, `nb` and `nc` are the sizes of `x`. `i3` is the scalar 3, and `l3` the list of it."""
    constants = "".join(
        f"i{n} = Constant<value = int64 {{{n}}}>()\n l{n} = Constant<value = int64[1] {{{n}}}>()\n" for n in range(9)
    )
    return f"""g ({INPUTS}) => (float y) {{
        {constants}
        last = Constant<value = int64[1] {{-1}}>()
        forever = Constant<value = int64 {{{FOREVER}}}>()
        yes = Constant<value = bool {{1}}>()
        sizes = Shape(x)
        na = Gather(sizes, i0)
        nb = Gather(sizes, i1)
        nc = Gather(sizes, i2)
        {body}
    }} {functions}"""


def branch(result, condition, then, otherwise):
    """Each branch is ops that end in `@ = ...`."""
    a, b = f"{result}_then", f"{result}_else"
    return f"""{result} = If({condition}) <
        then_branch = t () => ({a}) {{ {then.replace("@", a)} }},
        else_branch = e () => ({b}) {{ {otherwise.replace("@", b)} }}>
    """


def squeeze(result, operand, axis):
    """As PyTorch exports `squeeze(dim)`. `axis` names a list of one."""
    return f"""{result}_sizes = Shape({operand})
        {result}_size = Gather({result}_sizes, {axis})
        {result}_is_one = Equal({result}_size, l1)
    """ + branch(result, f"{result}_is_one", f"@ = Squeeze({operand}, {axis})", f"@ = Identity({operand})")


def ones(name, *shape):
    sizes = ", ".join(map(str, shape))
    return f"{name}_sizes = Constant<value_ints = [{sizes}]>()\n {name} = ConstantOfShape({name}_sizes)\n"


# Each user of `s`, and whether it leaves one rank.
USERS = [
    ("y = Transpose<perm = [1, 0]>(s)", True),
    ("r = Relu(s)\n y = Transpose<perm = [2, 0, 1]>(r)", True),
    ("y = Reshape(s, last)", True),
    ("y = Flatten<axis = 0>(s)", True),
    ("y = ReduceSum<keepdims = 0>(s)", True),
    (ones("w", 3, 2) + "y = Gemm(s, w)", True),
    (ones("w", 2, 3) + "y = Gemm<transB = 1>(s, w)", True),
    (ones("w", 2, 2, 1) + "y = Conv(s, w)", True),
    ("z = Shape(s)\n e = Gather(z, l0)\n y = ConstantOfShape(e)", True),
    ("u = Unsqueeze(s, l0)\n y = Concat<axis = 1>(u, x)", False),
    (ones("w", 3, 2) + "y = MatMul(s, w)", False),
    ("y = Add(s, x)", False),
    ("y = Softmax<axis = 2>(s)", False),
    ("y = Gather<axis = 1>(s, i0)", False),
    ("y = Slice(s, l0, l2, l2)", False),
    ("y = GlobalAveragePool(s)", False),
    ("y = MaxPool<kernel_shape = [1]>(s)", False),
    ("y = Trilu(s)", False),
    ("y = ArgMax(s)", False),
    ("y = ReduceMean<keepdims = 0>(s, last)", False),
    ("y = Concat<axis = 0>(s, s)", False),
    (ones("w", 2) + "y = BatchNormalization(s, w, w, w, w)", False),
    (ones("w", 2) + "y = InstanceNormalization(s, w, w)", False),
    (ones("w", 3) + "y = LayerNormalization(s, w)", False),
]


def squeezes(rng):
    axes = ["l0", "l1", "last"]
    made = rng.choice(
        [
            squeeze("s", "x", rng.choice(axes)),
            squeeze("q", "x", rng.choice(axes)) + squeeze("s", "q", rng.choice(axes)),
            "s = Squeeze(x)\n",
            "p = ReduceSum(x, l1)\n s = Squeeze(p)\n",
            branch("s", "flag", squeeze("q", "x", "l1") + "@ = Neg(q)", "@ = ReduceSum<keepdims = 0>(x, l0)"),
        ]
    )
    user, is_exact = rng.choice(USERS)
    if "Conv" in user:  # ONNX Runtime aborts on a vector
        made = squeeze("s", "x", rng.choice(axes))
    return program(made + user), is_exact


def nested_branches(rng):
    tests = ["Greater(k, i2)", "Equal(k, na)", "Less(na, nb)", "Not(flag)", "Equal(nc, i3)"]
    ops = ["@ = Concat<axis = 0>(x, x)", "@ = Slice(x, l1, l3, l2)", "@ = Transpose(x)", "@ = Add(x, w)"]
    inner = f"second = {rng.choice(tests)}\n" + branch("z", "second", *rng.sample(ops, 2)) + "@ = Neg(z)"
    outer = branch("y", "first", inner, rng.choice(ops))
    return program(ones("w", 3) + f"first = {rng.choice(tests)}\n" + outer), True


def loop(results, limit, start, initial, inputs, outputs, body):
    return f"""{results} = Loop({limit}, {start}, {initial}) <
        body = b (int64 trip, bool going, {inputs}) => (bool again, {outputs}) {{ {body} }}>
    """


def counted_while(rng):
    """A counter goes up or down to a bound, and each trip appends to a tensor."""
    test, move = rng.choice([("Less", "Add"), ("LessOrEqual", "Add"), ("Greater", "Sub"), ("GreaterOrEqual", "Sub")])
    first, bound = rng.sample(["i0", "i5", "na", "nb"], 2)
    limit = rng.choice(["forever", '""', "nc", "i3"])
    body = f"""next = {move}(count, {rng.choice(["i1", "i2", "i3"])})
        again = {test}(next, {bound})
        more = Concat<axis = 2>(held, x)
        item = Identity(count)"""
    ran = loop("end, y, items", limit, "start", f"{first}, x", "count, held", "next, more, item", body)
    return program(f"start = {test}({first}, {bound})\n {ran} rest = Range(i0, end, i1)"), True


def while_by_length(rng):
    """A tensor grows or shrinks until its own length passes a bound."""
    change, test = rng.choice(
        [
            ("Concat<axis = 0>(held, row)", "Less"),
            ("Concat<axis = 0>(row, held, row)", "LessOrEqual"),
            ("Concat<axis = 0>(held, x, row)", "Less"),
            (f"Slice(held, l{rng.randint(1, 3)}, l_forever, l0)", "Greater"),
            ("Concat<axis = 0>(held, tail)", "Less"),
            ("Slice(held, l0, last, l0)", "Greater"),
        ]
    )
    bound = rng.choice(["i2", "i7", "nb"])
    limit = "i8" if "tail" in change else "forever"  # an empty tensor has no tail to grow by
    body = f"more = {change}\n z = Shape(more)\n length = Gather(z, i0)\n again = {test}(length, {bound})"
    body = f"tail = Slice(held, last, l_forever, l0)\n {body}"
    before = f"l_forever = Unsqueeze(forever, l0)\n row = ReduceSum(x, l0)\n start = {test}(na, {bound})\n"
    return program(
        before + loop("y", limit, rng.choice(["start", "yes"]), "x", "held", "more", body)
    ), limit == "forever" or bound != "nb"


def scaling(rng):
    """A length doubles, halves or runs into a cap, under a condition or for a number of trips."""
    change, test = rng.choice(
        [
            ("Concat<axis = 0>(held, held, row)", "Less"),
            ("Concat<axis = 0>(held, held)", "Less"),
            ("Slice(held, l0, l_forever, l0, l2)", "Greater"),
            ("Slice(held, l1, l_forever, l0, l3)", "Greater"),
            ("Slice(longer, l0, l4, l0)", None),
            ("Slice(held, l2, l_forever, l0)", None),
        ]
    )
    bound = rng.choice(["i1", "i2", "i7"])
    limit = rng.choice(["nb", "i5"]) if test is None else rng.choice(["forever", "i3", "i8"])
    if change.endswith("(held, held)") and limit == "forever":
        limit = "i8"  # an empty tensor never grows
    again = f"{test}(length, {bound})" if test else "Identity(going)"
    body = f"""longer = Concat<axis = 0>(held, row)
        more = {change}
        z = Shape(more)
        length = Gather(z, i0)
        again = {again}
        item = Identity(trip)"""
    before = f"l_forever = Unsqueeze(forever, l0)\n row = ReduceSum(x, l0)\n start = {test or 'Less'}(na, {bound})\n"
    ran = loop("y, trips", limit, rng.choice(["start", "yes"]), "x", "held", "more, item", body)
    return program(before + ran), test != "Greater" or limit == "i3"


def other_conditions(rng):
    test = rng.choice(
        [
            "same = Equal(next, na)\n again = Not(same)",
            "p = Less(next, na)\n q = Less(trip, nb)\n again = And(p, q)",
            "again = Less(na, nb)",
            "sum = Add(next, na)\n left = Mod(sum, i4)\n whole = Equal(left, i0)\n again = Not(whole)",
            "sum = Add(trip, nb)\n left = Mod(sum, i3)\n again = Greater(left, i0)",
            "sum = Sub(nc, next)\n left = Mod(sum, i5)\n hit = Equal(left, i2)\n again = Not(hit)",
            "twice = Mul(trip, i2)\n again = Less(twice, nc)",
        ]
    )
    body = f"next = Add(count, i1)\n {test}\n more = Concat<axis = 1>(held, x)"
    start = rng.choice(["yes", '""'])
    return program(loop("end, y", "i8", start, "i0, x", "count, held", "next, more", body)), True


def chunks(rng):
    """Cuts an axis into chunks, and joins them from a sequence or as the loop goes."""
    size = rng.choice(["i1", "i2", "i3", "i4", "wide"])
    cut = f"""stop = Add(begin, {size})
        from = Unsqueeze(begin, l0)
        to = Unsqueeze(stop, l0)
        chunk = Slice(x, from, to, l1)
    """
    before = f"""wide = Add(nc, i1)
        over = Add(nb, {size})
        up = Sub(over, i1)
        trips = Div(up, {size})
        start = Less(i0, nb)
        none = SequenceEmpty()
        one = SequenceConstruct(x)
    """
    in_sequence = rng.random() < 0.7
    initial = rng.choice(["none", "one"]) if in_sequence else "x"
    keep = "more = SequenceInsert(held, chunk)" if in_sequence else "more = Concat<axis = 1>(held, chunk)"
    if rng.random() < 0.5:
        body = f"begin = Mul(trip, {size})\n {cut} {keep}\n again = Identity(going)"
        ran = loop("all", "trips", "yes", initial, "held", "more", body)
    else:
        body = f"{cut} {keep}\n again = Less(stop, nb)"
        ran = loop("end, all", "forever", "start", f"i0, {initial}", "begin, held", "stop, more", body)
    join = "y = ConcatFromSequence<axis = 1>(all)" if in_sequence else "y = Identity(all)"
    return program(before + ran + join), True


def windows(rng):
    """Windows that may overlap are joined, or the whole ones are scanned."""
    size, hop = rng.choice([(2, 1), (3, 1), (4, 2), (2, 3)])
    is_scanned = rng.random() < 0.5
    body = f"""stop = Add(begin, i{size})
        next = Add(begin, i{hop})
        from = Unsqueeze(begin, l0)
        to = Unsqueeze(stop, l0)
        window = Slice(x, from, to, l1)
        more = Concat<axis = 1>(held, window)
        again = LessOrEqual(next, bound)"""
    before = f"bound = Sub(nb, i{size if is_scanned else 1})\n start = LessOrEqual(i0, bound)\n"
    if not is_scanned:
        return program(before + loop("end, y", "forever", "start", "i0, x", "begin, held", "next, more", body)), True
    ran = loop("end, all, items", "forever", "start", "i0, x", "begin, held", "next, more, window", body)
    return program(before + ran + "y = Gather(items, i0)"), True


def branches_in_loops(rng):
    test = rng.choice(["Equal(trip, i0)", "Equal(phase, i0)", "Greater(phase, i0)", "Less(na, nb)"])
    then = "@ = Identity(x)" if "trip" in test else "@ = Identity(held)"
    body = f"phase = Mod(trip, i{rng.randint(2, 4)})\n skips = {test}\n again = Identity(going)\n"
    body += branch("more", "skips", then, "@ = Concat<axis = 0>(held, x)")
    return program("twice = Concat<axis = 0>(x, x)\n" + loop("y", "nc", "yes", "twice", "held", "more", body)), True


def prefixes(rng):
    body = f"""to = Unsqueeze(trip, l0)
        prefix = Slice(x, l0, to, l0)
        more = SequenceInsert(held, prefix{rng.choice(["", ", i0"])})
        again = Identity(going)"""
    ran = loop("all", "na", "yes", "none", "held", "more", body)
    return program(f"none = SequenceEmpty()\n {ran} y = ConcatFromSequence<axis = 0>(all)"), True


def repeat_interleave(rng):
    counts = rng.choice(["Mul(units, nb)", "Mul(units, i2)", "Range(i0, na, i1)"])
    body = """times = SequenceAt(counts, trip)
        row = SequenceAt(rows, trip)
        repeats = Concat<axis = 0>(times, l1, l1)
        copies = Tile(row, repeats)
        more = SequenceInsert(held, copies)
        again = Identity(going)"""
    before = f"""length = Unsqueeze(na, l0)
        units = ConstantOfShape<value = int64[1] {{1}}>(length)
        each = {counts}
        counts = SplitToSequence(each, units)
        rows = SplitToSequence(x, units)
        none = SequenceEmpty()
    """
    ran = loop("all", "na", "yes", "none", "held", "more", body)
    return program(before + ran + "y = ConcatFromSequence<axis = 0>(all)"), True


def splits(rng):
    axis, keeps = rng.choice([0, 1, -1]), rng.randint(0, 1)
    split = rng.choice(["", ", i1", ", i2", ", nb", ", l2"])
    user = rng.choice(
        ["SequenceAt(all, i0)", "SequenceAt(all, i1)", "ConcatFromSequence<axis = 0, new_axis = 1>(all)"]
        + [f"ConcatFromSequence<axis = {axis}>(all)"] * 2
    )
    return program(f"all = SplitToSequence<axis = {axis}, keepdims = {keeps}>(x{split})\n y = {user}"), False


def even_split(rng):
    """As PyTorch exports `tensor_split`."""
    pieces = rng.randint(2, 4)
    body = f"""length = Gather(sizes, l1)
        short = Div(length, i{pieces})
        long = Add(short, i1)
        longs = Mod(length, i{pieces})
        shorts = Sub(l{pieces}, longs)
        first = Tile(long, longs)
        rest = Tile(short, shorts)
        lengths = Concat<axis = 0>(first, rest)
        all = SplitToSequence<axis = 1>(x, lengths)
        y = SequenceAt(all, i{rng.randrange(pieces)})"""
    return program(body), True


def calls(rng):
    head = '<domain: "local", opset_import: ["": 21, "local": 1]>'
    functions = f"""{head} cut (t, from, to, axes) => (r) {{ r = Slice(t, from, to, axes) }}
        {head} forward (t, from, to, axes) => (r) {{ r = local.cut(t, from, to, axes) }}"""
    first, second = (f"local.{rng.choice(['cut', 'forward'])}" for _ in range(2))
    axes = [rng.choice(["", ', ""', ", l2"]) for _ in range(2)]
    return program(f"p = {first}(x, l1, l3{axes[0]})\n y = {second}(p, l0, l1{axes[1]})", functions), True


def analyze_any(path):
    """Some variants cannot run at any size, so the answer may have errors."""
    return json.loads(subprocess.run([SHAPED, "analyze", path, "--json"], capture_output=True, check=False).stdout)


def with_every_output(model, answer):
    """ONNX Runtime infers the outputs' types, so they are declared without any."""
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output]
    tensors = {value["name"] for value in answer["values"] if "dtype" in value}
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name in tensors)
    return model


def is_safe(op, sizes):
    verdict = op["speculation"]
    return verdict["verdict"] == "always" or (verdict["verdict"] == "when" and evaluate(verdict["when"], sizes))


def feeds_at(sizes):
    return {
        "x": counting([sizes[name] for name in "abc"]),
        "k": np.array(sizes["k"]),
        "flag": np.array(bool(sizes["flag"])),
    }


def check_run(session, answer, sizes, is_exact):
    """Returns whether the run completed."""
    try:
        results = session.run(None, feeds_at(sizes))
    except Exception:  # ONNX Runtime's exceptions share no base class
        assert not all(is_safe(op, sizes) for op in answer["ops"] if "scope" not in op), sizes
        return False
    assert answer["ok"]
    for requirement in answer["requires"]:
        assert evaluate(requirement["condition"], sizes) is not False, (requirement, sizes)
    stated = shapes(answer)
    for output, result in zip(session.get_outputs(), results, strict=True):
        shape = stated[output.name]
        found = None if shape is None else [evaluate(size, sizes) for size in shape]
        if output.name == "y" and is_exact:
            assert found == list(result.shape), (shape, sizes)
        elif found is not None:
            assert len(found) == result.ndim, (output.name, shape, sizes)
            assert all(a in (None, b) for a, b in zip(found, result.shape, strict=True)), (output.name, shape, sizes)
    return True


FAMILIES = [
    *[squeezes] * 4,
    nested_branches,
    counted_while,
    while_by_length,
    other_conditions,
    chunks,
    windows,
    branches_in_loops,
    prefixes,
    repeat_interleave,
    splits,
    calls,
    scaling,
    even_split,
]


@pytest.mark.parametrize("index", range(len(FAMILIES)), ids=[family.__name__ for family in FAMILIES])
def test_agrees_with_onnx_runtime(index, tmp_path):
    family, completed = FAMILIES[index], 0
    for seed in range(ROUNDS):
        rng = random.Random(1000 * seed + index)
        text, is_exact = family(rng)
        model = parse(text)
        model.graph.output[0].ClearField("type")
        answer = analyze_any(save(model, tmp_path / "model.onnx"))
        try:
            pair = Pair(model.SerializeToString())
            session = load(with_every_output(model, answer).SerializeToString())
        except Refused:
            continue
        for _ in range(24):
            choices = [1, 1, 2, 3] if family is squeezes else [0, 1, 2, 3, 4, 5, 7, 9]
            sizes = {name: rng.choice(choices) for name in "abc"} | {"k": rng.randint(-1, 4), "flag": rng.randint(0, 1)}
            try:
                completed += check_run(session, answer, sizes, is_exact)
                assert pair.fault_at(feeds_at(sizes)) is None, sizes
            except AssertionError as error:
                raise AssertionError(f"seed {seed}: {error}\n{text.split('nc = Gather(sizes, i2)')[1]}") from error
    assert completed >= ROUNDS


def test_a_call_passes_graphs_as_attributes(tmp_path):
    model = parse("""g (float[n, 2] x, bool flag) => (float[?, ?] y) {
            y = local.pick<yes = t () => (a) { a = Concat<axis = 0>(x, x) }, no = e () => (b) { b = Neg(x) }>(flag)
        }
        <domain: "local", opset_import: ["": 21]>
        pick <yes, no> (c) => (r) { r = If<else_branch: graph = @no, then_branch: graph = @yes>(c) }""")
    answer = analyze(save(model, tmp_path / "model.onnx"))
    assert shapes(answer)["y"] == ["2*n if flag >= 1 else n", 2]
    assert [value["name"] for value in answer["values"]].count("a") == 1


def test_calls_with_ranges_in_opposite_orders_are_told_apart(tmp_path):
    first = """<domain: "local", opset_import: ["": 21]>
        first (r, at) => (s) { size = Gather(r, at)\n s = ConstantOfShape(size) }"""
    body = """back = Neg(i1)
        top = Sub(na, i1)
        up = Range(i0, na, i1)
        down = Range(top, back, back)
        z = local.first(up, l0)
        y = local.first(down, l0)"""
    stated = shapes(analyze(save(parse(program(body, first)), tmp_path / "model.onnx")))
    assert (stated["z"], stated["y"]) == ([0], ["a - 1"])


@pytest.mark.parametrize(("limit", "severity"), [("i2", "error"), ("nb", "warning"), ("k", "warning")])
def test_a_fault_on_the_first_trip_is_reported(limit, severity, tmp_path):
    body = "more = MatMul(held, w)\n again = Identity(going)"
    text = program(ones("w", 4, 4) + ones("v", 2, 3) + loop("y", limit, "yes", "v", "held", "more", body))
    answer = analyze_any(save(parse(text), tmp_path / "model.onnx"))
    assert (severity, "shape-mismatch") in [(each["severity"], each["code"]) for each in answer["diagnostics"]]
    assert [each["condition"] for each in answer["requires"]] == (["b == 0"] if limit == "nb" else [])
    assert severity == "error" or shapes(answer)["y"] == [2, 3]


def test_a_kernel_is_preferred_to_a_function_of_its_name(tmp_path):
    model = parse("""g (float[n, 3] x) => (float[?, ?] y) { y = com.microsoft.Gelu(x) }
        <domain: "com.microsoft", opset_import: ["": 21]> Gelu (t) => (r) { r = Concat<axis = 0>(t, t) }""")
    model.opset_import.add(domain="com.microsoft", version=1)
    (result,) = load(model.SerializeToString()).run(None, {"x": np.ones([2, 3], np.float32)})
    assert result.shape == (2, 3)
    assert shapes(analyze(save(model, tmp_path / "model.onnx")))["y"] == ["n", 3]
