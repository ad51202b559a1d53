"""Ways to change one operator a little: a size, a rank, a type, an attribute, or what is left out.

Attributes come from ONNX Runtime's own schemas, so one that no case sets is tried too.
"""

import functools

from onnxruntime.capi import onnxruntime_pybind11_state as runtime

INTS = [-9, -1, 0, 1, 2, 3, 9]
DTYPES = ["f16", "f64", "i1", "i8", "i32", "i64", "ui8", "ui32"]
FLOATS = [-1.0, 0.0, 2.0]
# By attribute name. Each is tried on every operator with that attribute, as is a word in no list.
WORDS = {
    "activation": "Relu Clip LeakyRelu HardSigmoid",
    "approximate": "tanh",
    "auto_pad": "NOTSET VALID SAME_UPPER SAME_LOWER",
    "coordinate_transformation_mode": "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric "
    "tf_half_pixel_for_nn tf_crop_and_resize output_half_pixel",
    "direction": "forward reverse bidirectional LEFT RIGHT",
    "keep_aspect_ratio_policy": "not_larger not_smaller",
    "mode": "nearest linear cubic bilinear bicubic constant reflect edge wrap DCR CRD avg max circular",
    "nearest_mode": "floor ceil round_prefer_ceil",
    "padding_mode": "border reflection",
    "reduction": "none add mul max min sum mean",
}


@functools.cache
def schema_of(domain, op, opset):
    versions = [s for s in runtime.get_all_operator_schema() if (s.domain, s.name) == (domain, op)]
    return max((s for s in versions if s.since_version <= opset), key=lambda s: s.since_version)


def with_item(items, index, item):
    return [*items[:index], item, *items[index + 1 :]]


def other_shapes(case):
    """The case with one size or one rank changed."""
    for index, operand in enumerate(case.operands):
        if not operand:
            continue
        dims = operand.dims
        shapes = [[1, *dims], [2, *dims]] + ([dims[1:]] if dims else [])
        for axis, dim in enumerate(dims):
            shapes += [with_item(dims, axis, size) for size in {dim + 1, 1} - {dim}]
        for shape in shapes:
            yield case._replace(operands=with_item(case.operands, index, operand._replace(dims=shape)))


def other_lists(items):
    yield from (items[1:], [*items, items[-1]])
    for index in {0, len(items) - 1}:
        yield from (with_item(items, index, item) for item in {-1, 0, items[index] + 1, items[index] + 4})


def attribute_values(case, name, kind):
    if kind == "INT":
        return INTS
    if kind == "FLOAT":
        return FLOATS
    if kind == "STRING":
        return [*WORDS.get(name, "").split(), "unheard-of"]
    if kind == "STRINGS":
        return [["Tanh"] * count for count in (1, 2, 3)] + [["unheard-of"]]
    if kind == "INTS":
        spatial_axes = max(len(case.operands[0].dims) - 2, 1) if case.operands[0] else 1
        usual = case.attrs.get(name) or ([0, 0] if name == "pads" else [1]) * spatial_axes
        return [items for items in [usual, *other_lists(usual)] if items]
    return []


def other_attributes(case):
    """The case with one attribute changed or left out."""
    for name, attribute in schema_of(case.domain, case.op, case.opset).attributes.items():
        for value in attribute_values(case, name, attribute.type.name):
            if value != case.attrs.get(name):
                yield case._replace(attrs=case.attrs | {name: value})
        if name in case.attrs and not attribute.required:
            yield case._replace(attrs={key: value for key, value in case.attrs.items() if key != name})


def other_contents(case):
    """The case with one element of a known list or number changed."""
    for index, operand in enumerate(case.operands):
        if not operand or not operand.is_told or operand.dtype == "i1":
            continue
        is_list = isinstance(operand.contents, list)
        for contents in other_lists(operand.contents) if is_list else (-1, 0, operand.contents + 4):
            dims = [len(contents)] if is_list and len(operand.dims) == 1 else operand.dims
            changed = operand._replace(dims=dims, contents=contents)
            yield case._replace(operands=with_item(case.operands, index, changed))


def other_optionals(case):
    """The case with one optional operand left out, or with fewer results."""
    schema = schema_of(case.domain, case.op, case.opset)
    for index, (operand, formal) in enumerate(zip(case.operands, schema.inputs)):
        if operand and formal.option.name == "Optional":
            yield case._replace(operands=with_item(case.operands, index, None))
    for count in range(max(schema.min_output, 1), len(case.outputs)):
        if case.outputs[:count].strip("_"):
            yield case._replace(outputs=case.outputs[:count])


def other_dtypes(case):
    """The case with another element type for the first operand, and for those that share its type."""
    first = case.operands[0]

    def is_alike(operand):
        return operand and operand.dtype == first.dtype and (operand is first or not operand.is_told)

    for dtype in DTYPES if first and first.dtype != "string" else []:
        if dtype != first.dtype:
            yield case._replace(operands=[x._replace(dtype=dtype) if is_alike(x) else x for x in case.operands])


def variants(case):
    changes = [other_shapes, other_attributes, other_contents, other_optionals, other_dtypes]
    return [variant for change in changes for variant in change(case)]
