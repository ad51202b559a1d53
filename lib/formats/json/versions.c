#include "formats/json/versions.h"

// The starts of the names of the ops that have rules from version 2 on.
// clang-format off
static const char *const later_ops[] = {
    "affine.", "amdg.", "amdgpu.", "bufferization.", "cf.", "index.", "linalg.", "llvm.", "memref.",
    "rocdl.", "sdy.", "torch.", "tosa.", "triton_nvidia_gpu.", "ttng.", "ub.", "vhlo.",
    "scf.execute_region", "scf.forall", "scf.index_switch", "scf.parallel", "scf.reduce",
    "tensor.bitcast", "tensor.gather", "tensor.pack", "tensor.parallel_insert_slice",
    "tensor.scatter", "tensor.unpack",
    "tt.atomic_poll", "tt.map_elementwise", "ttg.fp4_to_fp", "ttg.local_atomic_scatter_rmw",
    "ttg.local_gather", "ttg.local_scatter", "ttg.mask", "ttg.warp_", "ttig.2d_block_load",
    "ttig.descriptor_",
};
// clang-format on

static bool is_later_op(const OpKind *kind) {
    for (size_t i = 0; !str_is(kind->domain, "onnx") && i < COUNT_OF(later_ops); i++)
        if (str_starts_with(kind->name, later_ops[i]))
            return true;
    return false;
}

void migrate_version_1(Graph *graph) {
    graph->is_json_version_1 = true;
    array_each (kind, &graph->kinds) {
        (*kind)->lacks_attributes = is_later_op(*kind);
    }
}

int json_version_for(const Graph *graph) {
    // Wave's JSON form, which is all that version 1 knows of Wave, has this attribute.
    bool is_wave_form = attrs_find(graph->attrs, "wave") != NULL;
    array_each (kind, &graph->kinds) {
        if (!graph->is_json_version_1 &&
            (is_later_op(*kind) || (str_is((*kind)->domain, "wave") && !is_wave_form)))
            return 2;
    }
    return 1;
}
