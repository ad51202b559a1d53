// Hover, go to definition and inlay hints. Where there is nothing to say, the result is null.
#include "lsp/lsp.h"

static OpenFile *analysed_file(const Lsp *lsp, const cJSON *params) {
    OpenFile *file = lsp_file(lsp, params);
    bool is_usable = file && !file->is_stale && !file->document.problem.fault;
    return is_usable && document_lines(&file->document) ? file : NULL;
}

static OpenFile *find_hover(const Lsp *lsp, const cJSON *params, ShapedHover *hover) {
    OpenFile *file = analysed_file(lsp, params);
    ShapedQuery query = {0};
    bool is_found =
        file && document_aim(&file->document, position_of(json_get(params, "position")), &query) &&
        shaped_hover(file->document.shaped, &query, hover) == SHAPED_OK;
    return is_found ? file : NULL;
}

void lsp_hover(Lsp *lsp, const cJSON *params, Bytes *out) {
    ShapedHover hover;
    OpenFile *file = find_hover(lsp, params, &hover);
    if (!file) {
        bytes_add_text(out, "null");
        return;
    }
    bytes_add_text(out, "{\"contents\":{\"kind\":\"markdown\",\"value\":");
    bytes_add_json_string(out, hover.markdown);
    bytes_add_text(out, "}");
    if (hover.range.end) {
        bytes_add_text(out, ",\"range\":");
        add_range(out, file, hover.range);
    }
    bytes_add_text(out, "}");
}

void lsp_definition(Lsp *lsp, const cJSON *params, Bytes *out) {
    ShapedHover hover;
    OpenFile *file = find_hover(lsp, params, &hover);
    if (!file || !hover.definition.end) {
        bytes_add_text(out, "null");
        return;
    }
    bytes_add_text(out, "{\"uri\":");
    bytes_add_json_string(out, view_of(file->uri));
    bytes_add_text(out, ",\"range\":");
    add_range(out, file, hover.definition);
    bytes_add_text(out, "}");
}

void lsp_inlay_hints(Lsp *lsp, const cJSON *params, Bytes *out) {
    OpenFile *file = analysed_file(lsp, params);
    const ShapedHint *hints = NULL;
    size_t count = 0;
    if (file) {
        const Lines *lines = &file->document.lines;
        ShapedRange range = {lines_offset(lines, position_of(json_get(params, "range.start"))),
                             lines_offset(lines, position_of(json_get(params, "range.end")))};
        shaped_hints(file->document.shaped, range, &hints, &count);
    }
    bytes_add_text(out, "[");
    for (size_t i = 0; i < count; i++) {
        bytes_add_text(out, i ? ",{\"position\":" : "{\"position\":");
        add_position(out, file, hints[i].offset);
        bytes_add_text(out, ",\"kind\":1,\"paddingLeft\":true,\"label\":");
        bytes_add_json_string(out, hints[i].text);
        bytes_add_text(out, "}");
    }
    bytes_add_text(out, "]");
}
