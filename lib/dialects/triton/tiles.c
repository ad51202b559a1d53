// The tile of each encoding, as a product of steps. A step gives the next bits of a register, lane
// or warp number to the next bits of one coordinate, so all counts here are logarithms.
#include "dialects/triton/tiles.h"

enum { NO_AXIS = -1 };

static void registers(Builder *builder, int axis, int bits) {
    builder_repeat(builder, LEVEL_REGISTER, axis, bits);
}

static void lanes(Builder *builder, int axis, int bits) {
    builder_repeat(builder, LEVEL_LANE, axis, bits);
}

// A step along each axis in `order`. Threads that differ along `replicated` hold the same elements.
static void step_all(Builder *builder, Level level, PerAxis bits, PerAxis order, int replicated) {
    for (int i = 0; i < builder->rank; i++) {
        int axis = order.at[i];
        if (axis == replicated)
            builder_check_room(builder, layout_replicate(builder->layout, level, bits.at[axis]));
        else
            builder_repeat(builder, level, axis, bits.at[axis]);
    }
}

static PerAxis per_axis(Builder *builder, const char *name) {
    return builder_sizes(builder, name, builder->rank);
}

// All 1 if it is left out.
static PerAxis optional_per_axis(Builder *builder, const char *name) {
    return attr_item(builder->encoding, name) ? per_axis(builder, name) : (PerAxis){0};
}

static int64_t number(const Builder *builder, const char *name, int64_t absent) {
    return encoding_number(builder->encoding, name, absent);
}

// Blocked

static void build_blocked_with(Builder *builder, int k) {
    PerAxis order = builder->order = builder_order(builder, "order");
    PerAxis per_thread = per_axis(builder, "sizePerThread");
    if (k != NO_AXIS)
        per_thread.at[k] = builder->shape.at[k];
    step_all(builder, LEVEL_REGISTER, per_thread, order, NO_AXIS);
    step_all(builder, LEVEL_LANE, per_axis(builder, "threadsPerWarp"), order, k);
    step_all(builder, LEVEL_WARP, per_axis(builder, "warpsPerCTA"), order, k);
}

static void build_blocked(Builder *builder) {
    build_blocked_with(builder, NO_AXIS);
}

// For a product by scalar multiply-adds, a thread holds whole rows of A and whole columns of B.
static void build_blocked_operand(Builder *builder, const DotOperand *operand) {
    if (operand->k_width)
        refuse(builder, "has a kWidth, which a dot_op of a blocked parent does not take");
    build_blocked_with(builder, operand->k);
}

// What the matrix encodings share

// Axis `first`, which is one of the last two, then the other of those, then the batch axes.
static PerAxis matrix_order(const Builder *builder, int first) {
    PerAxis order = {{(uint8_t)first, (uint8_t)(2 * builder->rank - 3 - first)}};
    for (int i = 2; i < builder->rank; i++)
        order.at[i] = (uint8_t)(builder->rank - 1 - i);
    return order;
}

typedef struct Matrix {
    int m, n; // the axes of rows and columns
} Matrix;

// The tile repeats along K first, or along the columns if it is no operand.
static Matrix start_matrix(Builder *builder, const DotOperand *operand) {
    builder->order = matrix_order(builder, operand ? operand->k : builder->rank - 1);
    return (Matrix){builder->rank - 2, builder->rank - 1};
}

static void step_warps(Builder *builder, int first, int replicated) {
    step_all(builder, LEVEL_WARP, per_axis(builder, "warpsPerCTA"), matrix_order(builder, first),
             replicated);
}

// A thread's consecutive elements along K.
static void step_k_width(Builder *builder, const DotOperand *operand) {
    if (!operand->k_width)
        refuse(builder, "lacks the kWidth that a dot_op of this parent needs");
    registers(builder, operand->k, builder_log(builder, "kWidth", operand->k_width));
}

// NVIDIA's mma.sync (version 2) and wgmma (version 3)

typedef struct NvidiaMma {
    int m_bits, n_bits; // of one instruction
    int first_warp_axis;
    bool is_wgmma;
} NvidiaMma;

static NvidiaMma read_nvidia_mma(Builder *builder, Matrix axes) {
    int64_t version = number(builder, "versionMajor", 0);
    builder->has_failed |= version != 2 && version != 3;
    PerAxis shape = builder_sizes(builder, "instrShape", version == 3 ? 3 : builder->rank);
    if (version == 3)
        return (NvidiaMma){shape.at[0], shape.at[1], axes.m, true};
    return (NvidiaMma){shape.at[axes.m], shape.at[axes.n], axes.n, false};
}

// The 32 lanes are 8 rows of 4.
static void step_nvidia_lanes(Builder *builder, int inner, int outer) {
    lanes(builder, inner, 2);
    lanes(builder, outer, 3);
}

static void build_nvidia_mma(Builder *builder) {
    Matrix axes = start_matrix(builder, NULL);
    NvidiaMma mma = read_nvidia_mma(builder, axes);
    registers(builder, axes.n, 1);
    step_nvidia_lanes(builder, axes.n, axes.m);
    builder_reach(builder, axes.m, mma.m_bits);
    builder_reach(builder, axes.n, mma.n_bits);
    step_warps(builder, mma.first_warp_axis, NO_AXIS);
}

static void build_nvidia_operand(Builder *builder, const DotOperand *operand) {
    NvidiaMma mma = read_nvidia_mma(builder, start_matrix(builder, operand));
    if (mma.is_wgmma && operand->index == 1)
        refuse(builder, "has opIdx 1, but wgmma takes only operand A from registers");
    step_k_width(builder, operand);
    step_nvidia_lanes(builder, operand->k, operand->other);
    // Every instruction but f64's m8n8k4 has two groups along K, and its A has two groups of rows.
    if (mma.m_bits > 3) {
        registers(builder, operand->other, operand->index == 0);
        registers(builder, operand->k, 1);
    }
    step_warps(builder, mma.first_warp_axis, operand->k);
}

// What AMD's encodings share

// For rank 2, Triton accepts a list of three numbers and ignores the third.
static PerAxis tiles_per_warp(Builder *builder) {
    const Attr *list = attr_item(builder->encoding, "tilesPerWarp");
    return list && list->count == 3 ? builder_sizes(builder, "tilesPerWarp", 3)
                                    : optional_per_axis(builder, "tilesPerWarp");
}

// From one instruction's tile to the block's. Registers cover all columns before the next rows.
static void spread_amd_tile(Builder *builder, Matrix axes) {
    PerAxis tiles = tiles_per_warp(builder), warps = per_axis(builder, "warpsPerCTA");
    registers(builder, axes.n, tiles.at[axes.n]);
    builder_repeat(builder, LEVEL_WARP, axes.n, warps.at[axes.n]);
    builder_reach(builder, axes.n, builder->shape.at[axes.n]);
    registers(builder, axes.m, tiles.at[axes.m]);
    for (int axis = axes.m; axis >= 0; axis--)
        builder_repeat(builder, LEVEL_WARP, axis, warps.at[axis]);
}

// CDNA's MFMA, over 64 lanes

enum { MFMA_LANE_BITS = 6 };

// The instruction's M and N.
static PerAxis read_mfma(Builder *builder) {
    // Releases that write `versionMajor` also order the registers differently.
    builder->has_failed |= !attr_item(builder->encoding, "version");
    if (number(builder, "version", 0) < 0 || number(builder, "version", 0) > 4)
        refuse(builder, "has an amd_mfma version outside 0 to 4");
    const Attr *list = attr_item(builder->encoding, "instrShape");
    PerAxis shape = builder_sizes(builder, "instrShape", list && list->count == 2 ? 2 : 3);
    int m = shape.at[0], n = shape.at[1];
    if (!(m == n && (m == 4 || m == 5)) && !(m + n == 8 && (m == 2 || n == 2)))
        refuse(builder, "has an instrShape other than 32x32, 16x16, 64x4 and 4x64");
    int64_t width = number(builder, "elementBitWidth", 32);
    if (width != 32 && width != 64)
        refuse(builder, "has an elementBitWidth other than 32 and 64");
    return shape;
}

static void build_mfma(Builder *builder) {
    Matrix axes = start_matrix(builder, NULL);
    PerAxis shape = read_mfma(builder);
    bool is_transposed = number(builder, "isTransposed", 0);
    int along = is_transposed ? axes.n : axes.m, across = is_transposed ? axes.m : axes.n;
    int across_bits = shape.at[!is_transposed];
    registers(builder, along, number(builder, "elementBitWidth", 32) == 64 ? 0 : 2);
    lanes(builder, across, across_bits);
    lanes(builder, along, MFMA_LANE_BITS - across_bits);
    builder_reach(builder, along, shape.at[is_transposed]);
    spread_amd_tile(builder, axes);
}

static void build_mfma_operand(Builder *builder, const DotOperand *operand) {
    Matrix axes = start_matrix(builder, operand);
    int other_bits = read_mfma(builder).at[operand->index];
    builder->splits_k = true;
    step_k_width(builder, operand);
    lanes(builder, operand->other, other_bits);
    lanes(builder, operand->k, MFMA_LANE_BITS - other_bits);
    if (other_bits == MFMA_LANE_BITS) // the long side of 64x4 takes 16 groups along K at once
        registers(builder, operand->k, 4);
    builder_reach(builder, operand->k, builder->shape.at[operand->k]);
    registers(builder, operand->other, tiles_per_warp(builder).at[operand->other]);
    step_warps(builder, axes.n, operand->k);
}

// RDNA's WMMA, over 32 lanes

typedef struct Wmma {
    int64_t version;
    PerAxis shape; // the instruction's M, N and K
    bool is_transposed;
    const Attr *tiles; // `ctaLayout`, which later releases write for warpsPerCTA and tilesPerWarp
} Wmma;

static Wmma read_wmma(Builder *builder) {
    static const unsigned k_bits_by_version[] = {0, 1 << 4, 1 << 4 | 1 << 5, 1 << 2 | 7 << 5};
    Wmma wmma = {number(builder, "version", 0),
                 {{4, 4, 4}},
                 number(builder, "isTranspose", 0),
                 attr_item(builder->encoding, "ctaLayout")};
    builder->has_failed |= !attr_item(builder->encoding, "version");
    if (attr_item(builder->encoding, "instrShape"))
        wmma.shape = builder_sizes(builder, "instrShape", 3);
    const uint8_t *bits = wmma.shape.at;
    if (wmma.version < 1 || wmma.version > 3)
        refuse(builder, "has an amd_wmma version outside 1 to 3");
    else if (bits[2] > 7 || !(k_bits_by_version[wmma.version] >> bits[2] & 1) || bits[1] != 4 ||
             (bits[0] != 4 && !(bits[0] == 5 && bits[2] >= 6)))
        refuse(builder, "has an instrShape that WMMA version {} lacks", wmma.version);
    return wmma;
}

static void spread_by_bases(Builder *builder, const Attr *bases, int k) {
    Layout tiles;
    builder_bases(builder, bases, &tiles);
    if (k != NO_AXIS) {
        PerAxis bits = tiles.bits;
        bits.at[k] = 0;
        layout_resize(&tiles, &bits);
        layout_drop_zero_registers(&tiles);
    }
    builder_check_room(builder, layout_multiply(builder->layout, &tiles));
}

static void build_wmma(Builder *builder) {
    Matrix axes = start_matrix(builder, NULL);
    Wmma wmma = read_wmma(builder);
    int along = wmma.is_transposed ? axes.n : axes.m, across = wmma.is_transposed ? axes.m : axes.n;
    // The two halves of a wave take alternate rows in version 1, and 8 rows each in the others.
    registers(builder, along, wmma.version == 1 ? 0 : 3);
    lanes(builder, across, 4);
    lanes(builder, along, 1);
    builder_reach(builder, along, wmma.shape.at[0]);
    if (wmma.tiles)
        spread_by_bases(builder, wmma.tiles, NO_AXIS);
    else
        spread_amd_tile(builder, axes);
}

static void build_wmma_operand(Builder *builder, const DotOperand *operand) {
    Matrix axes = start_matrix(builder, operand);
    Wmma wmma = read_wmma(builder);
    int64_t width = operand->k_width;
    builder->splits_k = !wmma.tiles;
    if (wmma.version < 3 && (width > 16 || width < (wmma.version == 1 ? 8 : 4)))
        refuse(builder, "has kWidth {}, which WMMA version {} lacks", width, wmma.version);
    step_k_width(builder, operand);
    int half_bits = builder->layout->bits.at[operand->k]; // what half a wave holds along K
    lanes(builder, operand->other, 4);
    if (wmma.version == 1) // both halves hold the same
        builder_check_room(builder, layout_replicate(builder->layout, LEVEL_LANE, 1));
    else
        lanes(builder, operand->k, 1);

    int tiles = wmma.tiles ? 0 : tiles_per_warp(builder).at[operand->other];
    int k_bits = wmma.shape.at[2];
    if (tiles && builder->shape.at[operand->k] > k_bits)
        k_bits = builder->shape.at[operand->k];
    registers(builder, operand->k, k_bits - half_bits - 1);
    builder_reach(builder, operand->other, wmma.shape.at[operand->index != wmma.is_transposed]);
    registers(builder, operand->other, tiles);
    if (wmma.tiles)
        spread_by_bases(builder, wmma.tiles, operand->k);
    else
        step_warps(builder, axes.n, operand->k);
}

// Intel's DPAS

// The lanes fill whole rows of 2^`column_bits`, and registers the rest of 2^`row_bits` rows.
static void step_dpas_rows(Builder *builder, Matrix axes, int column_bits, int row_bits) {
    int lane_bits = builder_size(builder, "threadsPerWarp");
    if (lane_bits < column_bits)
        refuse(builder, "has fewer threadsPerWarp than one row of its instruction needs");
    lanes(builder, axes.n, column_bits);
    lanes(builder, axes.m, lane_bits - column_bits);
    registers(builder, axes.m, row_bits - (lane_bits - column_bits));
}

static void build_dpas(Builder *builder) {
    Matrix axes = start_matrix(builder, NULL);
    int column_bits = builder_size(builder, "executionSize");
    step_dpas_rows(builder, axes, column_bits, builder_size(builder, "repeatCount"));
    step_all(builder, LEVEL_REGISTER, optional_per_axis(builder, "repCluster"), builder->order,
             NO_AXIS);
    step_warps(builder, axes.n, NO_AXIS);
}

static void build_dpas_operand(Builder *builder, const DotOperand *operand) {
    Matrix axes = start_matrix(builder, operand);
    int64_t packed = number(builder, "opsPerChan", 0); // the elements in 32 bits
    // A is packed in 16 bits. Releases that give it another kWidth lay it out differently.
    builder->has_failed |= packed > 4 || !attr_item(builder->encoding, "repCluster") ||
                           operand->k_width != (operand->index ? packed : (packed + 1) / 2);
    int depth_bits = builder_size(builder, "systolicDepth");
    step_k_width(builder, operand);
    if (operand->index == 0)
        step_dpas_rows(builder, axes, depth_bits + (packed > 1),
                       builder_size(builder, "repeatCount"));
    else
        step_dpas_rows(builder, axes, builder_size(builder, "executionSize"), depth_bits);
    registers(builder, operand->other, per_axis(builder, "repCluster").at[operand->other]);
    step_warps(builder, axes.n, operand->k);
}

// clang-format off
static const TileEncoding encodings[] = {
    {"blocked",    build_blocked,    build_blocked_operand},
    {"nvidia_mma", build_nvidia_mma, build_nvidia_operand, .is_matrix = true},
    {"amd_mfma",   build_mfma,       build_mfma_operand,   .is_matrix = true},
    {"amd_wmma",   build_wmma,       build_wmma_operand,   .is_matrix = true},
    {"dpas",       build_dpas,       build_dpas_operand,   .is_matrix = true},
};
// clang-format on

const TileEncoding *find_tile_encoding(const Attr *encoding) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        if (encoding_is(encoding, encodings[i].name))
            return &encodings[i];
    return NULL;
}
