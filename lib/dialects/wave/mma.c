#include "dialects/wave/mma.h"

#include "rules/message.h"

#include <ctype.h>

enum { LANES = 64 };

#define GROUPS_OF_4_IN_32 "8*(gpr//4) + 4*(lane//32) + gpr % 4"

// clang-format off
static const MmaType mma_types[] = {
    {"F32_16x16x16_F16",     16, 16,  MMA_HALF,   "4*(lane//16)"},
    {"F32_16x16x32_F16",     16, 32,  MMA_HALF,   "8*(lane//16)"},
    {"F32_16x16x32_BF16",    16, 32,  MMA_HALF,   "8*(lane//16)"},
    {"F32_16x16x32_K8_F16",  16, 32,  MMA_HALF,   "8*(lane//16)"},
    {"I32_16x16x16_I8",      16, 16,  MMA_I8,     "4*(lane//16)"},
    {"I32_16x16x32_I8",      16, 32,  MMA_I8,     "8*(lane//16)"},
    {"F32_16x16x32_F8",      16, 32,  MMA_F8,     "8*(lane//16)"},
    {"F32_16x16x32_K4_F8",   16, 32,  MMA_F8,     "16*(gpr//4) + 4*(lane//16) + gpr % 4"},
    {"F32_16x16x128_F8F6F4", 16, 128, MMA_SCALED, "64*(gpr//16) + 16*(lane//16) + gpr % 16"},
    {"F32_32x32x8_F16",      32, 8,   MMA_HALF,   "4*(lane//32)"},
    {"F32_32x32x16_F16",     32, 16,  MMA_HALF,   "8*(lane//32)"},
    {"F32_32x32x16_BF16",    32, 16,  MMA_HALF,   "8*(lane//32)"},
    {"F32_32x32x16_K8_F16",  32, 16,  MMA_HALF,   "8*(lane//32)"},
    {"I32_32x32x8_I8",       32, 8,   MMA_I8,     "4*(lane//32)"},
    {"I32_32x32x16_I8",      32, 16,  MMA_I8,     "8*(lane//32)"},
    {"F32_32x32x16_F8",      32, 16,  MMA_F8,     "8*(lane//32)"},
    {"F32_32x32x16_K4_F8",   32, 16,  MMA_F8,     GROUPS_OF_4_IN_32},
    {"F32_32x32x64_F8F6F4",  32, 64,  MMA_SCALED, "32*(lane//32)"},
};
// clang-format on

static bool is_named(const MmaType *type, Str name) {
    size_t i = 0;
    while (i < name.size && type->name[i] &&
           (name.data[i] == type->name[i] || name.data[i] == tolower(type->name[i])))
        i++;
    return i == name.size && !type->name[i];
}

const MmaType *require_mma_type(Infer *cx, Str name) {
    for (size_t i = 0; i < COUNT_OF(mma_types); i++)
        if (is_named(&mma_types[i], name))
            return &mma_types[i];

    Buffer names = {cx->arena};
    for (size_t i = 0; i < COUNT_OF(mma_types); i++) {
        put_text(&names, i ? ", " : "");
        put_text(&names, mma_types[i].name);
    }
    invalid_op(cx, "has the unknown MMA type `{}`", name);
    report_detail(cx, MESSAGE("help: the types are {}", buffer_str(&names)));
    return NULL;
}

Sequence mma_row_sequence(const MmaType *type) {
    return (Sequence){str_of(type->side == 16 ? "lane % 16" : "lane % 32"), 1, 1};
}

Sequence mma_sum_sequence(const MmaType *type) {
    return (Sequence){str_of(type->side == 16 ? "4*(lane//16)" : GROUPS_OF_4_IN_32),
                      type->side * type->side / LANES, type->side};
}

Sequence mma_k_sequence(const MmaType *type) {
    return (Sequence){str_of(type->k_offset), type->side * type->k / LANES, 1};
}

// Wave gives a scale the offset of the group's first element. It keeps the 32 elements of the wider
// tile as the size.
Sequence mma_scale_sequence(const MmaType *type) {
    return type->side == 16 ? (Sequence){str_of("32*(lane//16)"), 1, 1} : mma_k_sequence(type);
}
