// A graph that is simplified under `--assume` is right only where the assumption holds, and no type
// can say `seq <= 512`. A guard says it: ops at the start of the entry function that compute the
// condition from the inputs, and stop the run if it is false.
#pragma once

#include "infer/driver.h"
#include "shape_program/program.h"

// Conditions on a graph's inputs, as straight-line code. Inputs are referred to by position.
typedef struct InputChecks {
    ProgramSteps steps;
    Array(ProgramCheck) checks;
} InputChecks;

// What the settings say of the inputs that their types will not: each assumption, and each formula
// that --input or --value gave. Gives up with SHAPED_USAGE if the inputs do not decide one.
InputChecks input_checks(const Graph *graph, const RuleIndex *rules, const Settings *settings);

// Inserts a guard for each check. Gives up with SHAPED_USAGE if the graph's dialect has no ops for
// one.
void insert_guards(Graph *graph, const InputChecks *checks);
