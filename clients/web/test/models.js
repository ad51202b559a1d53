// Models for the tests, beyond those in examples/.

const graphOf = (inputs, ops, outputs) => JSON.stringify({ inputs, ops, outputs });
const input = (name) => ({ name, dtype: "f32", shape: ["n", 3] });
const relu = (from, to) => ({ op: "onnx.Relu", inputs: [from], outputs: [to] });

export const numbered = (count, prefix) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);

export const chain = (names) =>
  graphOf([input(names[0])], names.slice(1).map((name, i) => relu(names[i], name)), [names.at(-1)]);

/** `sum` has 60 operands and 60 consumers, and `part39` is the last of 40 results. */
export const crowded = graphOf(
  [...numbered(60, "a_rather_long_name_").map(input), { name: "long", dtype: "f32", shape: [40] }],
  [
    { op: "onnx.Sum", inputs: numbered(60, "a_rather_long_name_"), outputs: ["sum"] },
    ...numbered(60, "user").map((name) => relu("sum", name)),
    { op: "onnx.Split", inputs: ["long"], outputs: numbered(40, "part"), attrs: { num_outputs: 40 } },
  ],
  ["sum"],
);

/** As JAX exports one: `main` asserts its sizes and calls a private function, which uses the same names. */
export const exported = `
func.func private @inner(%arg0: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %3 = stablehlo.tanh %arg0 : tensor<?x3xf32>
  return %3 : tensor<?x3xf32>
}
func.func public @main(%arg0: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %eight = stablehlo.constant dense<8> : tensor<i32>
  %0 = stablehlo.get_dimension_size %arg0, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>
  %1 = stablehlo.remainder %0, %eight : tensor<i32>
  %2 = stablehlo.compare EQ, %1, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%2) {has_side_effect = true} : (tensor<i1>) -> ()
  %3 = call @inner(%arg0) : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %3 : tensor<?x3xf32>
}`;

/** Two ops have one name, as a stored program's assertions do. Only the second requires anything. */
export const namesakes = graphOf(
  [input("x"), { name: "y", dtype: "f32", shape: [3, "m"] }],
  [
    { name: "twin", ...relu("x", "first") },
    { name: "twin", op: "onnx.MatMul", inputs: ["y", "first"], outputs: ["second"] },
  ],
  ["second"],
);

// ONNX, from the field numbers in onnx.proto.

const varint = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...varint(Math.floor(n / 128))]);

function field(number, ...parts) {
  if (typeof parts[0] === "number") return Buffer.from([number << 3, ...varint(parts[0])]);
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(body.length)]), body]);
}

const [FLOAT, WIDTH] = [1, 64];
const rows = field(2, field(1, field(2, "batch")), field(1, field(1, WIDTH)));
const valueInfo = (number, name) => field(number, field(1, name), field(2, field(1, field(1, FLOAT), rows)));
const node = (type, inputs, output) => field(1, ...inputs.map((name) => field(1, name)), field(2, output), field(4, type));

export const weights = Buffer.from(Float32Array.from({ length: WIDTH * WIDTH }, (_, i) => Math.sin(i)).buffer);

/** logits = Identity(x) @ w, where x is f32[batch, 64]. */
export const linearOnnx = Buffer.concat([
  field(1, 8),
  field(
    7,
    node("Identity", ["x"], "same"),
    node("MatMul", ["same", "w"], "logits"),
    field(2, "linear"),
    field(5, field(1, WIDTH), field(1, WIDTH), field(2, FLOAT), field(8, "w"), field(9, weights)),
    valueInfo(11, "x"),
    valueInfo(12, "logits"),
  ),
  field(8, field(2, 17)),
]);
