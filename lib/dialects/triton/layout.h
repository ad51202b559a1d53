// Linear layouts: which element of a tensor each register of each lane, warp and block holds.
//
// Each of those four indices has a linear map over GF(2) to the tensor's elements, and the element
// held is the XOR of the four images. All sizes are powers of two, and are kept as logarithms. An
// element is its row-major index, so each coordinate is a field of its bits, the last axis lowest.
#pragma once

#include "dialects/triton/linear.h"
#include "ir/type.h"

typedef enum Level { LEVEL_REGISTER, LEVEL_LANE, LEVEL_WARP, LEVEL_BLOCK, LEVEL_COUNT } Level;

extern const char *const level_names[LEVEL_COUNT];

// A small number for each axis: a size's logarithm, or an axis in a list of them.
typedef struct PerAxis {
    uint8_t at[MAX_RANK];
} PerAxis;

// It has at most MAX_BITS bases over all levels, and at most MAX_BITS bits over all axes.
typedef struct Layout {
    int rank;
    PerAxis bits;
    LinearMap levels[LEVEL_COUNT];
} Layout;

// Makes it the layout of one element, with no bases.
void layout_clear(Layout *layout, int rank);
// Where the axis's coordinate starts in an element. For axis -1, how many bits an element has.
int layout_shift(const Layout *layout, int axis);
uint64_t layout_coordinate(const Layout *layout, uint64_t element, int axis);
bool layout_equal(const Layout *a, const Layout *b);
// Whether some thread holds each element.
bool layout_is_surjective(const Layout *layout);

// Each coordinate keeps its low bits; a basis with no bit left stays, as zero.
void layout_resize(Layout *layout, const PerAxis *bits);
// Axis i becomes what axis `order[i]` was.
void layout_transpose(Layout *layout, const int64_t *order);
// Drops the lowest bit of one coordinate, so that each two neighbours become one element.
void layout_halve(Layout *layout, int axis);
// The axis has size 1.
void layout_delete_axis(Layout *layout, int axis);
void layout_drop_zero_registers(Layout *layout);

// These return false, and change nothing, if the result would pass MAX_BITS.

// The product: `outer` lays out copies of `tile`, by the next bits of each index.
bool layout_multiply(Layout *tile, const Layout *outer);
// The product with 2^`bits` consecutive copies along one axis.
bool layout_repeat(Layout *tile, Level level, int axis, int bits);
// Gives the index more bits that change nothing, so that their threads hold the same elements.
bool layout_replicate(Layout *tile, Level level, int bits);

// The widest level over which elements move when a tensor goes from one layout to another.
typedef enum Conversion {
    CONVERSION_UNKNOWN, // the shapes or the numbers of threads differ
    CONVERSION_NONE,
    CONVERSION_REGISTERS,
    CONVERSION_LANES,
    CONVERSION_SHARED,
} Conversion;

Conversion layout_conversion(const Layout *from, const Layout *to);
