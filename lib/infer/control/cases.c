#include "infer/control/cases.h"

#include "infer/control.h"
#include "infer/state.h"

// These limits bound the work for one op, which keeps inference linear.
enum { MOST_CASES = 6, MOST_NESTED_SPLITS = 3 };

typedef Array(Case) CaseList;

// Joining

static bool differ_in_rank(const Type *a, const Type *b) {
    if (a->kind == TYPE_SEQUENCE && b->kind == TYPE_SEQUENCE)
        return a->shape.dims[0] != 0 && b->shape.dims[0] != 0 &&
               differ_in_rank(a->parts[0], b->parts[0]);
    return a->kind == TYPE_TENSOR && b->kind == TYPE_TENSOR && a->shape.rank >= 0 &&
           b->shape.rank >= 0 && a->shape.rank != b->shape.rank;
}

static bool is_known_list(const ValueInfo *info) {
    return info->type->size == 0 || (info->type->size > 0 && info->contents);
}

// Cases cannot be joined into choices of sizes if their ranks differ, or if they are lists of known
// elements of different lengths, such as the `Shape` of a value of two ranks.
static bool must_stay_apart(const Case *a, const Case *b) {
    const Type *first = a->info.type, *second = b->info.type;
    if (first == second)
        return false;
    bool are_lists =
        is_known_list(&a->info) && is_known_list(&b->info) && dim_is_known(a->condition);
    return are_lists || differ_in_rank(first, second);
}

static void add_case(Infer *cx, CaseList *list, Case added) {
    array_each (kept, list) {
        if (!must_stay_apart(kept, &added)) {
            // Either condition tells the two apart, so the shorter is used.
            bool by_kept =
                dim_simpler(cx->dims, kept->condition, added.condition) == kept->condition;
            kept->info = by_kept ? info_join(cx, kept->condition, kept->info, added.info)
                                 : info_join(cx, added.condition, added.info, kept->info);
            kept->condition = cond_or(cx->dims, kept->condition, added.condition);
            return;
        }
    }
    array_push(cx->arena, list, added);
}

static CaseList distinct_cases(Infer *cx, const Case *cases, int count) {
    DimTable *dims = cx->dims;
    CaseList list = {0};
    for (const Case *outer = cases; outer < cases + count; outer++) {
        const Cases *inner = info_cases(&outer->info);
        if (!inner && outer->condition != COND_FALSE)
            add_case(cx, &list, *outer);
        for (int i = 0; inner && i < inner->count; i++) {
            Case both = inner->items[i];
            both.condition = cond_and(dims, outer->condition,
                                      simplify_supposing(dims, outer->condition, both.condition));
            both.info.facts = facts_union(dims, both.info.facts, outer->info.facts);
            if (both.condition != COND_FALSE)
                add_case(cx, &list, both);
        }
    }
    return list;
}

static const Type *type_of_any(Infer *cx, const CaseList *list, bool as_choice) {
    const Type *type = list->items[list->count - 1].info.type;
    for (size_t i = list->count - 1; i-- > 0;)
        type = type_join(cx, as_choice ? list->items[i].condition : DIM_UNKNOWN,
                         list->items[i].info.type, type);
    return type;
}

// An infeasible case may gain an axis with every layer. It must not trip the limit on rank.
static bool nears_rank_limit(const Infer *cx, const CaseList *list) {
    array_each (each, list) {
        if (each->info.type->shape.rank > (int)cx->arena->budget->limits.rank / 2)
            return true;
    }
    return false;
}

ValueInfo info_of_cases(Infer *cx, const Case *cases, int count) {
    CaseList list = distinct_cases(cx, cases, count);
    if (list.count <= 1)
        return list.count ? list.items[0].info : (ValueInfo){cases[0].info.type, NULL, COND_TRUE};
    ValueInfo info = {type_of_any(cx, &list, false), NULL, COND_TRUE};
    if (list.count > MOST_CASES || info.type->is_complete || nears_rank_limit(cx, &list))
        return info;
    Cases kept = {list.items, (int)list.count, cx->driver->position.guard};
    Contents contents = {.fill = DIM_UNKNOWN,
                         .extremes = {DIM_UNKNOWN, DIM_UNKNOWN},
                         .cases = arena_copy(cx->arena, &kept, sizeof kept)};
    info.contents = arena_copy(cx->arena, &contents, sizeof contents);
    cx->driver->has_cases = true;
    return info;
}

// Splitting an op

// The cases that the current facts leave possible. Each gets its own condition as a fact.
static CaseList open_cases(Infer *cx, const ValueInfo *info) {
    const Cases *cases = info_cases(info);
    CaseList open = {0};
    for (int i = 0; i < cases->count; i++) {
        Case each = cases->items[i];
        Cond facts = facts_union(cx->dims, info->facts, each.info.facts);
        each.info.facts = facts_union(cx->dims, facts, each.condition);
        each.condition = dim_simplify(cx->dims, each.condition);
        if (each.condition != COND_FALSE)
            array_push(cx->arena, &open, each);
    }
    return open;
}

typedef struct CaseResult {
    Cond condition;
    Verdict verdict;
    ValueInfos results;
} CaseResult;

// False if the op cannot run in this case, which then leaves nothing in the answer.
static bool try_case(Infer *cx, const Op *op, const Value *operand, Case tried,
                     CaseResult *outcome) {
    Driver *driver = cx->driver;
    Position outer = driver->position;
    Trial trial = trial_begin(cx);
    enter_condition(cx, tried.condition);
    driver->position.is_in_branch = driver->position.is_in_case = true;
    cx->infos[operand->id] = tried.info;
    *outcome = (CaseResult){tried.condition, infer_op(cx, op)};
    bool runs = !cx->failed && !driver->position.is_dead_end;
    driver->position = outer;
    if (!runs) {
        trial_discard(cx, &trial);
        return false;
    }
    trial_accept(cx);
    int count = output_count(cx);
    outcome->results = (ValueInfos){arena_raw_array(cx->arena, ValueInfo, count), count};
    for (int i = 0; i < count; i++)
        outcome->results.items[i] = *output_info(cx, i);
    return true;
}

static Verdict join_outcomes(Infer *cx, const CaseResult *outcomes, int count, int first_symbol) {
    Verdict verdict = {COND_TRUE, NULL};
    for (const CaseResult *outcome = outcomes; outcome < outcomes + count; outcome++) {
        Verdict there = verdict_from_outside(cx, outcome->verdict, first_symbol);
        Cond when = cond_or(cx->dims, cond_not(cx->dims, outcome->condition), there.when);
        bool is_conditional = dim_is_known(when) && there.hazard == HAZARD_TRAP;
        weaken_verdict(cx, &verdict, is_conditional ? (Verdict){when, there.reason} : there);
    }
    cx->driver->first_branch_symbol = first_symbol;
    for (int output = 0; output < output_count(cx); output++) {
        Case cases[MOST_CASES];
        for (int i = 0; i < count; i++)
            cases[i] = (Case){outcomes[i].condition, outcomes[i].results.items[output]};
        ValueInfo joined = info_of_cases(cx, cases, count);
        joined.facts = dims_facts(cx->dims);
        set_info(cx, output, joined);
    }
    cx->driver->first_branch_symbol = INT32_MAX;
    return verdict;
}

static Verdict split_on(Infer *cx, const Op *op, const Value *operand, CaseList cases) {
    Cond facts = dims_facts(cx->dims), needed = COND_TRUE;
    CaseResult outcomes[MOST_CASES];
    const Case *survivor = cases.items;
    int count = 0;
    Trial trial = trial_begin(cx);
    array_each (each, &cases) {
        bool runs = try_case(cx, op, operand, *each, &outcomes[count]);
        dims_set_facts(cx->dims, facts);
        count += runs;
        survivor = runs ? each : survivor;
        if (!runs)
            needed = cond_and(cx->dims, needed, cond_not(cx->dims, each->condition));
    }
    Verdict verdict;
    if (count > 1) {
        trial_accept(cx);
        cx->failed = false;
        dims_set_facts(cx->dims, facts_union(cx->dims, facts, needed));
        verdict = join_outcomes(cx, outcomes, count, trial.symbols);
    } else {
        // Analysed once more without the case's condition as a guard, so that its requirements, or
        // its error if no case can run, are stated plainly.
        trial_discard(cx, &trial);
        cx->infos[operand->id] = survivor->info;
        verdict = infer_op(cx, op);
        if (count == 0) {
            report_detail(
                cx, MESSAGE("note: `{}` may have another rank, which fails too", operand->name));
            return verdict;
        }
    }
    record_condition(cx, &cx->driver->analysis->requirements, needed);
    bool is_stated = dim_is_known(needed) && needed != COND_FALSE;
    weaken_verdict(cx, &verdict,
                   is_stated ? (Verdict){needed, NULL}
                             : (Verdict){COND_FALSE, "data decides an operand's rank"});
    return verdict;
}

Verdict infer_op_by_cases(Infer *cx, const Op *op) {
    Driver *driver = cx->driver;
    ValueInfos operands = input_infos(cx, 0, input_count(cx));
    bool may_split =
        driver->nested_splits < MOST_NESTED_SPLITS && driver->ops_run <= driver->most_ops_run;
    const Value *undecided = NULL;
    CaseList cases = {0};
    for (int i = 0; i < operands.count; i++) {
        if (!info_cases(input_info(cx, i)))
            continue;
        ValueInfo *info = &cx->infos[op->inputs.items[i]->id];
        CaseList open = open_cases(cx, info);
        if (open.count == 1) {
            *info = open.items[0].info;
        } else if (open.count == 0 || !may_split) {
            info->contents = NULL;
        } else if (!undecided) {
            undecided = op->inputs.items[i];
            cases = open;
        }
    }
    driver->nested_splits += undecided != NULL;
    Verdict verdict = undecided ? split_on(cx, op, undecided, cases) : infer_op(cx, op);
    driver->nested_splits -= undecided != NULL;
    for (int i = 0; i < operands.count; i++)
        if (op->inputs.items[i])
            cx->infos[op->inputs.items[i]->id] = operands.items[i];
    return verdict;
}

// Pruning by the graph's requirements

typedef struct Required {
    Cond facts; // as many of the requirements as one set holds
    Map every;  // every one of them, by its Cond
} Required;

static bool is_ruled_out(Infer *cx, const Required *required, Cond condition) {
    Cond opposite = cond_not(cx->dims, condition);
    return map_get(&required->every, KEY_OF(opposite)) ||
           simplify_supposing(cx->dims, required->facts, condition) == COND_FALSE;
}

static void prune_cases_of(Infer *cx, const Required *required, ValueResult *result) {
    const Cases *cases = result->contents->cases;
    Required here = {facts_union(cx->dims, required->facts, cases->guard), required->every};
    CaseList left = {0};
    for (int i = 0; i < cases->count; i++)
        if (!is_ruled_out(cx, &here, cases->items[i].condition))
            array_push(cx->arena, &left, cases->items[i]);
    result->contents = left.count == 1 ? left.items[0].info.contents : NULL;
    if (left.count)
        result->type = type_of_any(cx, &left, true);
}

void prune_value_cases(Infer *cx) {
    const Analysis *analysis = cx->driver->analysis;
    Required required = {COND_TRUE};
    array_each (requirement, &analysis->requirements) {
        required.facts = facts_union(cx->dims, required.facts, requirement->condition);
        *map_slot_copying(cx->arena, &required.every, KEY_OF(requirement->condition)) = cx;
    }
    for (size_t i = 0; i < cx->graph->value_count; i++)
        for (ValueResult *result = &analysis->values[i]; result; result = result->next)
            if (result->contents && result->contents->cases)
                prune_cases_of(cx, &required, result);
}
