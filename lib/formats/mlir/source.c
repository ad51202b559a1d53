#include "formats/mlir/source.h"

#include "ir/changes.h"

typedef struct Collector {
    const Graph *graph;
    Mentions mentions;
} Collector;

static void add_values(Collector *collector, Values values, const Span *types) {
    for (int i = 0; types && i < values.count; i++)
        if (values.items[i] && types[i].end &&
            !value_changes(collector->graph, values.items[i])->is_erased)
            array_push(collector->graph->arena, &collector->mentions,
                       (Mention){types[i].begin, types[i].end, values.items[i]->id});
}

static void add_region(Collector *collector, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        const MlirBlock *source = block->source.record;
        add_values(collector, read_arguments_of(block), source ? source->argument_types : NULL);
        region_each_op (op, block) {
            if (!op->places)
                continue;
            add_values(collector, op->inputs, op->places->input_types);
            add_values(collector, op->outputs, op->places->output_types);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                add_region(collector, inner);
        }
    }
}

// A radix sort. Each op has several mentions, and comparing them is a fifth of annotating.
static void sort_mentions(const Graph *graph, Mentions *mentions) {
    enum { DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS };
    Mention *sorted = arena_raw_array(graph->arena, Mention, mentions->count);
    for (int shift = 0; shift < 32 && graph->source.size >> shift; shift += DIGIT_BITS) {
        size_t starts[RADIX + 1] = {0};
        array_each (mention, mentions) {
            starts[(mention->begin >> shift) % RADIX + 1]++;
        }
        for (int digit = 1; digit < RADIX; digit++)
            starts[digit] += starts[digit - 1];
        array_each (mention, mentions) {
            sorted[starts[(mention->begin >> shift) % RADIX]++] = *mention;
        }
        Mention *spare = mentions->items;
        *mentions = (Mentions){sorted, mentions->count, mentions->count};
        sorted = spare;
    }
}

Mentions mlir_mentions(const Graph *graph) {
    Collector collector = {graph};
    array_each (each, &graph->functions) {
        const Function *function = *each;
        const MlirFunction *source = function->source.record;
        for (int i = 0; source && i < function->result_count; i++) {
            Span type = source->result_types[i];
            array_push(graph->arena, &collector.mentions,
                       (Mention){type.begin, type.end, 0, function->id, (uint32_t)i, true});
        }
        add_values(&collector, read_arguments_of(&function->body),
                   source ? source->parameter_types : NULL);
        add_region(&collector, &function->body);
    }
    sort_mentions(graph, &collector.mentions);
    return collector.mentions;
}

bool mlir_spells_sizes(Str type) {
    return str_starts_with(type, "tensor<") && !memchr(type.data, '/', type.size) &&
           (!memchr(type.data, '*', type.size) || str_starts_with(type, "tensor<*x"));
}
