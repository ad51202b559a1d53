// The forms in which `shaped check` prints diagnostics.
#pragma once

#include "base/bytes.h"

typedef struct ReportFormat {
    const char *name;
    void (*add)(Bytes *out, const char *file, const ShapedDiagnostic *diagnostic, bool colour);
    void (*add_opening)(Bytes *out); // may be NULL
    const char *separator;           // between diagnostics
    const char *closing;
} ReportFormat;

// NULL if there is none.
const ReportFormat *report_format(const char *name);
