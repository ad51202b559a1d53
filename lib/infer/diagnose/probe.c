#include "infer/diagnose/probe.h"

#include "infer/state.h"

// A longer list of elements is taken to be data rather than a shape.
enum { LONGEST_SHAPE = 16 };

struct Prober {
    Infer *scratch;
    Map symbols;           // a Dim by position and lower bound, shared by all probes
    Requirements required; // by the last probe
    size_t work;
};

DimList known_elements(Infer *cx, const ValueInfo *info) {
    const Contents *contents = info->contents;
    if (!contents)
        return (DimList){0};
    if (contents->elements || (contents->literal && is_small(info->type)))
        return info_elements(cx, info);
    return (DimList){dim_is_known(contents->fill), &contents->fill};
}

bool names_symbol(const DimTable *dims, Dim dim, Dim symbol) {
    int index = (int)dim_view(dims, symbol).operands[0];
    return dim_has_symbol_between(dims, dim, index, index);
}

bool names_only_symbols_of(const DimTable *dims, Dim part, Dim whole) {
    if (dim_is_int(part) || !dim_is_known(part))
        return dim_is_int(part);
    DimView view = dim_view(dims, part);
    for (int i = 0; i < view.count; i++)
        if (!names_only_symbols_of(dims, view.operands[i], whole))
            return false;
    return view.kind != DIM_SYMBOL || names_symbol(dims, whole, part);
}

// Slots

static void add_slots(const Probe *probe, Slots *slots, Slot wanted, DimList sizes) {
    for (int i = 0; i < sizes.count; i++) {
        Dim size = sizes.at[i];
        if (!dim_is_known(size) || (dim_is_known(wanted.size) && size != wanted.size) ||
            dim_has_kind(probe->cx->dims, size, DIM_FRACTION))
            continue;
        if (slots->count == MOST_SLOTS)
            slots->is_cut_short = true;
        else
            slots->at[slots->count++] = (Slot){size, wanted.operand, i, wanted.is_element};
    }
}

static bool has_slots_of(const Probe *probe, const Slots *slots, const Value *value) {
    for (int i = 0; i < slots->count; i++)
        if (probe->op->inputs.items[slots->at[i].operand] == value)
            return true;
    return false;
}

Slots probe_slots(const Probe *probe, Dim size) {
    Infer *cx = probe->cx;
    Slots slots = {0};
    for (int takes_constants = 0; takes_constants <= 1; takes_constants++) {
        for (int i = 0; i < probe->op->inputs.count && !slots.is_cut_short; i++) {
            const Value *value = probe->op->inputs.items[i];
            const ValueInfo *info = &probe->operands[i];
            if (!value || (value->literal != NULL) != takes_constants ||
                has_slots_of(probe, &slots, value))
                continue;
            Shape shape = info->type->shape;
            add_slots(probe, &slots, (Slot){size, i}, (DimList){shape.rank, shape.dims});
            DimList elements = known_elements(cx, info);
            if (elements.count <= LONGEST_SHAPE && info->type->dtype != DTYPE_I1)
                add_slots(probe, &slots, (Slot){size, i, .is_element = true}, elements);
        }
    }
    return slots;
}

// Running

static Prober *prober_of(Infer *cx) {
    if (!cx->driver->prober) {
        cx->driver->prober = arena_new(cx->arena, Prober);
        cx->driver->prober->scratch = start_scratch_analysis(cx);
    }
    return cx->driver->prober;
}

size_t probe_work(const Infer *cx) {
    return cx->driver->prober ? cx->driver->prober->work : 0;
}

void add_probe_work(Infer *cx, size_t work) {
    prober_of(cx)->work += work;
}

bool can_probe(const Probe *probe) {
    const Op *op = probe->op;
    const KindRule *kind = &probe->cx->driver->analysis->rules[op->kind->id];
    for (int i = 0; i < op->attrs.count; i++)
        if (op->attrs.items[i].kind == ATTR_REF)
            return false;
    return (kind->rule || kind->function) && !op->is_broken;
}

// The symbol to put in a slot. Rules special-case negative numbers, 0 and 1, so its range excludes
// those that the real size's does.
static Dim probe_symbol(Infer *cx, int position, Slot slot) {
    int64_t least = dim_range(cx->dims, slot.size).min;
    least = least < 0 ? (slot.is_element ? INT64_MIN : 0) : least > 2 ? 2 : least;
    int64_t key[] = {position, least};
    void **kept = map_slot_copying(cx->arena, &prober_of(cx)->symbols, KEY_OF(key));
    if (!*kept) {
        Dim symbol = dim_fresh_symbol(cx->dims, str_of("probe"), ORIGIN_HIDDEN, least, DIM_UNKNOWN);
        *kept = arena_copy(cx->arena, &symbol, sizeof symbol);
    }
    return *(const Dim *)*kept;
}

static void replace_size(Infer *cx, ValueInfo *info, Slot slot, Dim symbol) {
    if (!slot.is_element) {
        Shape shape = shape_copy(cx, info->type->shape);
        shape.dims[slot.index] = symbol;
        *info = (ValueInfo){type_with_shape(cx->types, info->type, shape), NULL, COND_TRUE};
        return;
    }
    DimList elements = known_elements(cx, info);
    if (elements.count == 1) {
        *info = info_of_fill(cx, info->type, symbol);
    } else if (elements.count > 1) {
        Dim *replaced = info_new_elements(cx, info);
        for (int i = 0; i < elements.count; i++)
            replaced[i] = i == slot.index ? symbol : elements.at[i];
    }
}

static const Op *without_written_types(Infer *cx, const Op *op) {
    Op *copy = arena_copy(cx->arena, op, sizeof *op);
    Value **outputs = copy->outputs.items = arena_array(cx->arena, Value *, op->outputs.count);
    for (int i = 0; i < op->outputs.count; i++) {
        if (!op->outputs.items[i])
            continue;
        outputs[i] = arena_copy(cx->arena, op->outputs.items[i], sizeof(Value));
        outputs[i]->written = NULL;
    }
    return copy;
}

ProbeResult run_probe(const Probe *probe, const Slot *slots, int count) {
    Prober *prober = prober_of(probe->cx);
    Infer *cx = prober->scratch;
    Values inputs = probe->op->inputs;
    Cond facts = dims_facts(cx->dims);
    pass_at_op(cx, probe->op);
    for (int i = 0; i < inputs.count; i++)
        if (inputs.items[i])
            cx->infos[inputs.items[i]->id] =
                (ValueInfo){probe->operands[i].type, probe->operands[i].contents, COND_TRUE};
    ProbeResult outcome = {cx->infos, &prober->required};
    for (int i = 0; i < count; i++) {
        outcome.symbols[i] = probe_symbol(probe->cx, probe->shares_one_symbol ? 0 : i, slots[i]);
        replace_size(cx, &cx->infos[inputs.items[slots[i].operand]->id], slots[i],
                     outcome.symbols[i]);
    }

    cx->driver->ops_run = 0;
    Trial trial = trial_begin(cx);
    infer_op(cx, probe->keeps_written_types ? probe->op : without_written_types(cx, probe->op));
    prober->required = cx->driver->analysis->requirements;
    trial_discard(cx, &trial);
    prober->work += cx->driver->ops_run + (size_t)inputs.count;

    // Clear the operands, or a later probe of an op with regions could capture them.
    for (int i = 0; i < inputs.count; i++)
        if (inputs.items[i])
            cx->infos[inputs.items[i]->id] = cx->nothing;
    dims_set_facts(cx->dims, facts);
    return outcome;
}
