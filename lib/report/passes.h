// The results of passes, as members of the JSON answer and as lines for people.
#pragma once

#include "infer/passes/groups.h"
#include "support/map.h"

enum { DEEPEST_RECORD = 16 };

// A Record that appends members, each after a comma, to the JSON object that is open in `out`.
typedef struct JsonRecord {
    Record record;
    Buffer *out;
    const Analysis *analysis;
    Map shared; // by identity: where an object of record_open_shared stands in `out`
    int depth;
    struct {
        char closer;
        struct SharedText *shared;
    } open[DEEPEST_RECORD];
} JsonRecord;

void json_record_start(JsonRecord *json, Buffer *out, const Analysis *analysis);

void write_value_members(JsonRecord *json, const Value *value);
void write_op_members(JsonRecord *json, const Op *op);
void write_symbol_members(JsonRecord *json, int symbol);
void write_output_members(JsonRecord *json, int output);
void write_answer_members(JsonRecord *json);

// Printable lines, each ended by a newline.
Str value_remarks(Arena *arena, const Analysis *analysis, const Value *value);
Str op_remarks(Arena *arena, const Analysis *analysis, const Op *op);
Str group_lines(Arena *arena, const Analysis *analysis);
// Takes the first line, without its newline, off `lines`. False if there is none.
bool take_line(Str *lines, Str *line);
