// Internals of the printer that patches a JSON graph's source text. cJSON's tree has no positions,
// so the text is walked in step with the tree, and each change becomes a patch.
#pragma once

#include "formats/json/source.h"
#include "formats/patches.h"
#include "ir/changes.h"

// A node and its text. `node` is NULL for one that is absent.
typedef struct Located {
    const cJSON *node;
    Str text;
} Located;

// The items of a list, or the members of an object, in turn.
typedef struct JsonWalk {
    const cJSON *next;
    ShapedBytes rest;
} JsonWalk;

typedef struct Reprinter {
    const Graph *graph;
    Arena *arena;
    Map texts;       // of ops and constants, by node; made when the first displaced one is printed
    Patches patches; // to the text that is being printed: the file's, or a displaced item's
} Reprinter;

// reprint.c

JsonWalk json_walk_of(Located container);
bool json_walk_next(JsonWalk *walk, Located *item);
Located located_member(Located object, const char *key);
// The text of an op or a constant, wherever in the source it is.
Located json_locate(Reprinter *printer, const cJSON *node);

void patch_json(Reprinter *printer, Str old, Str text);
// Replaces the member's value, or adds the member.
void json_set_member(Reprinter *printer, Located object, const char *key, Str value);
// Between json_begin_item and json_end_item, patches apply to one item's text and not the file's.
Patches json_begin_item(Reprinter *printer);
Str json_end_item(Reprinter *printer, Patches outer, Str text);
void patch_definitions(Reprinter *printer, Located list, Values values);
void patch_json_region(Reprinter *printer, const Region *region, Located object);

// reprint_op.c

void patch_json_uses(Reprinter *printer, Located list, Values uses, Values read);
// An input, a constant or an op's output.
void patch_definition(Reprinter *printer, Located entry, const Value *value);
void patch_json_op(Reprinter *printer, const Op *op, Located object);
Str new_op_text(Reprinter *printer, const Op *op);
Str new_constant_text(Reprinter *printer, const Value *constant);
