"""Portable artifacts beside their text, and beside jaxlib's deserialising and shape refinement."""

import statistics

from mlir_sections import Export, at_one_size, fresh_exports, given_exports
from report import Setup, duration, table, times
from timing import call, library, race


def stored(setup: Setup) -> None:
    from jax._src.interpreters import mlir
    from jax._src.lib import _jax
    from jaxlib.mlir.dialects import stablehlo

    to_text, to_peer = [], []

    def artifact_of(text: str) -> bytes:
        return bytes(_jax.mlir.serialize_portable_artifact(text, stablehlo.get_current_version(), True))

    def row(export: Export) -> list[object]:
        file = setup.write(f"{export.file.stem}.mlirbc", artifact_of(export.file.read_text()))
        fixed = artifact_of(at_one_size(export))
        options = [f"input={name}={shape}" for name, shape in export.shapes.items()]
        with (
            mlir.make_ir_context() as context,
            library(setup.build, file, options) as artifact,
            library(setup.build, export.file, options) as text,
        ):
            peer = call(lambda: mlir.refine_polymorphic_shapes(stablehlo.deserialize_portable_artifact(context, fixed)))
            theirs, own, as_text = race(peer, artifact("answer"), text("answer"))
        to_text.append(as_text / own)
        to_peer.append(theirs / own)
        return [file.stem, duration(theirs), duration(as_text), duration(own), times(to_text[-1]), times(to_peer[-1])]

    exports = [*(given_exports(setup.stablehlo_models) if setup.stablehlo_models else ()), *fresh_exports(setup)]
    table("Portable artifacts", ["program", "peer", "text", "artifact", "to text", "to peer"], map(row, exports))
    for name, ratios in (("text", to_text), ("peer", to_peer)):
        print(f"\n- to {name}: geometric mean {times(statistics.geometric_mean(ratios))}, least {times(min(ratios))}")
