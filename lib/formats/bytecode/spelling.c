// Most encodings are a sequence of fields in the order of their text, so a template gives both.
// In one, these read a field and spell it:
//
//     %s  a string, in quotes            %a  an attribute
//     %u  an unsigned number             %b  an attribute, without its prefix and suffix
//     %i  a signed number                %B  a list of those
//     %I  a list of those                %o  the same as %b, or nothing
//     %S  a shape, as `4x?x`             %p  the same, with its flag in a field of its own
//     %d  an f64                         %y  an attribute; a string becomes a symbol
//     %t  a type                         %h  an attribute, which is spelled later by %H
//     %T  a list of types                %e  one of the words that follow, to the next `;`
//
// What is between `%(` and `%)` is left out if its field is empty. `|` ends the prefix, and a
// second one starts the suffix.
#include "formats/bytecode/reader.h"

typedef struct Speller {
    Stream *stream;
    Buffer *out;
    const Entry *held;
    int type_lists;
} Speller;

static void put_part(const Speller *speller, const Entry *part, bool is_stripped) {
    if (part && part->form == FORM_TEXT && is_stripped)
        put_str(speller->out, stripped_text(part));
    else if (part)
        put_entry(speller->out, speller->stream->reader->graph->types, part);
}

static Entries spell_list(const Speller *speller, Entry *(*at)(Stream *, uint64_t)) {
    Entries parts = take_entries(speller->stream, at, take_count(speller->stream));
    for (int i = 0; i < parts.count; i++) {
        put_text(speller->out, i ? ", " : "");
        put_part(speller, parts.items[i], true);
    }
    return parts;
}

static void spell_numbers(const Speller *speller, bool is_shape) {
    for (int left = take_count(speller->stream); left > 0; left--) {
        int64_t number = take_signed(speller->stream);
        if (number == INT64_MIN)
            put_char(speller->out, '?');
        else
            put_int(speller->out, number);
        put_text(speller->out, is_shape ? "x" : left > 1 ? ", " : "");
    }
}

static void spell_symbol(const Speller *speller) {
    const Entry *part = take_attr(speller->stream);
    if (part->form != FORM_STRING) {
        put_part(speller, part, false);
        return;
    }
    put_char(speller->out, '@');
    put_mlir_name(speller->out, part->value.string);
}

// Returns where the cases end.
static const char *spell_case(const Speller *speller, const char *cases) {
    for (uint64_t skipped = take_varint(speller->stream); skipped; skipped--) {
        cases += strcspn(cases, " ;");
        if (*cases++ == ';')
            refuse_unknown(speller->stream->reader, "a case of an enumeration");
    }
    put_str(speller->out, (Str){cases, strcspn(cases, " ;")});
    return strchr(cases, ';');
}

static void spell_field(Speller *speller, char field) {
    Stream *stream = speller->stream;
    Entry *entry = stream->reader->open;
    switch (field) {
    case 's':
        put_mlir_string(speller->out, take_string(stream));
        break;
    case 'u':
    case 'i':
        put_int(speller->out, field == 'i' ? take_signed(stream) : (int64_t)take_varint(stream));
        break;
    case 'I':
    case 'S':
        spell_numbers(speller, field == 'S');
        break;
    case 'd':
        put_decimal(speller->out, take_double(stream), false);
        break;
    case 't':
        put_part(speller, entry->type = take_type(stream), false);
        break;
    case 'T':
        *(speller->type_lists++ ? &entry->results : &entry->parts) =
            spell_list(speller, type_entry_at);
        break;
    case 'B':
        spell_list(speller, attr_entry_at);
        break;
    case 'o':
        put_part(speller, take_optional_attr(stream), true);
        break;
    case 'p':
        put_part(speller, take_varint(stream) ? take_attr(stream) : NULL, true);
        break;
    case 'y':
        spell_symbol(speller);
        break;
    case 'h':
        speller->held = take_attr(stream);
        break;
    case 'H':
        put_part(speller, speller->held, false);
        break;
    default:
        put_part(speller, take_attr(stream), field == 'b');
    }
}

void spell_template(Stream *stream, const char *template) {
    Entry *entry = stream->reader->open;
    Buffer *out = &stream->reader->spelling;
    Speller speller = {stream, out};
    size_t begin = out->size, group = 0, suffix = 0;
    bool was_empty = false;
    for (const char *at = template; *at; at++) {
        size_t before = out->size;
        if (*at == '|' && !entry->prefix) {
            entry->prefix = before - begin;
        } else if (*at == '|') {
            suffix = before;
        } else if (*at != '%') {
            put_char(out, *at);
        } else if (*++at == '(') {
            group = before;
        } else if (*at == ')') {
            out->size = was_empty ? group : before;
        } else if (*at == 'e') {
            at = spell_case(&speller, at + 1);
        } else {
            spell_field(&speller, *at);
            was_empty = out->size == before;
        }
    }
    entry->suffix = suffix ? out->size - suffix : 0;
}
