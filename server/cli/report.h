// Diagnostics as commands print them.
#pragma once

#include "base/fault.h"

typedef struct ReportFormat {
    const char *name;
    void (*add)(Bytes *out, const char *file, const ShapedDiagnostic *diagnostic, bool colour);
    void (*add_opening)(Bytes *out); // may be NULL
    const char *separator;           // between diagnostics
    const char *closing;
} ReportFormat;

// NULL if there is none.
const ReportFormat *report_format(const char *name);

// What is printed about one file. Set the first four members, and free `text` afterwards.
typedef struct Report {
    const ReportFormat *format;
    const char *file;
    bool colour;
    bool is_strict; // an op without a rule is an error
    Bytes text;
    size_t errors, warnings;
} Report;

void report_problem(Report *report, const Problem *problem);
// The diagnostics of the handle's analysis of this source.
void report_analysis(Report *report, Shaped *shaped, const ShapedSource *source);
