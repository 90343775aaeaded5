#include "formats/callgrind/metrics.h"

#include "formats/input/scan.h"

static const struct {
    const char *name;
    const char *formula;
    bool is_main;
} hardware_events[] = {
    {"instructions", "Ir", true},
    {"cache-misses", "ILmr + DLmr + DLmw", true},
    {"L1-dcache-load-misses", "D1mr"},
    {"branch-misses", "Bcm + Bim", true},
    {"branches", "Bc + Bi"},
    {"cache-references", "I1mr + D1mr + D1mw"},
    {"L1-dcache-loads", "Dr"},
    {"L1-dcache-stores", "Dw"},
    {"L1-dcache-store-misses", "D1mw"},
    {"L1-icache-load-misses", "I1mr"},
    {"LLC-loads", "D1mr"},
    {"LLC-load-misses", "DLmr"},
};

const char *graph_hardware_name(size_t number)
{
    return number < COUNT_OF(hardware_events) ? hardware_events[number].name : NULL;
}

static const struct graph_metric *find(const struct graph_metric *metrics, struct reader name)
{
    array_each (metric, metrics)
        if (name.left == strlen(metric->name) && memcmp(name.next, metric->name, name.left) == 0)
            return metric;
    return NULL;
}

static struct reader reader_of_text(const char *text)
{
    return reader_of((struct bytes){(const uint8_t *)text, strlen(text)});
}

// A formula is terms such as "Ir", "10 Bcm" or "10 * Bcm" with "+" between them, over `known`.
static bool evaluate(const struct graph_metric *known, const char *formula,
                     struct graph_metric *sum)
{
    for (struct reader rest = reader_of_text(formula); rest.left;) {
        struct reader term = scan_until(&rest, '+');
        uint64_t factor = scan_is_digit(scan_peek(&term)) ? scan_number(&term) : 1;
        scan_blanks(&term);
        scan_take(&term, '*');
        const struct graph_metric *part = find(known, scan_word(&term));
        if (!part || (part->total && factor > (GRAPH_MOST_COST - sum->total) / part->total))
            return false;
        sum->total += factor * part->total;
        for (size_t i = 0; i < GRAPH_MOST_EVENTS; i++)
            sum->factors[i] += factor * part->factors[i];
    }
    return true;
}

static void add_formula(const struct graph_metric *known, const char *name, const char *formula,
                        struct graph_metric **metrics)
{
    struct graph_metric sum = {name};
    array_each (metric, *metrics)
        if (strcasecmp(metric->name, name) == 0)
            return;
    if (evaluate(known, formula, &sum))
        arrput(*metrics, sum);
}

struct graph_metric *graph_metrics(const struct call_graph *graph, enum metric_choice choice)
{
    struct graph_metric *own = NULL;
    array_each (event, graph->events) {
        struct graph_metric metric = {graph_text(graph, event->name), .total = event->total,
                                      .unit = event->unit};
        metric.synonym = event->spelling ? graph_text(graph, event->spelling) : NULL;
        metric.factors[event - graph->events] = 1;
        arrput(own, metric);
    }
    array_each (formula, graph->formulas)
        add_formula(own, graph_text(graph, formula->name), graph_text(graph, formula->text), &own);
    AUTO_ARRAY struct graph_metric *renamed = NULL;
    struct graph_metric **chosen = choice == METRICS_OF_FILE ? &own : &renamed;
    for (size_t i = 0; i < COUNT_OF(hardware_events); i++) {
        if (choice != METRICS_AS_HARDWARE && !hardware_events[i].is_main)
            continue;
        const struct graph_metric *same = find(*chosen, reader_of_text(hardware_events[i].formula));
        if (!same)
            add_formula(own, hardware_events[i].name, hardware_events[i].formula, chosen);
        else if (!find(*chosen, reader_of_text(hardware_events[i].name)))
            (*chosen)[same - *chosen].synonym = hardware_events[i].name;
    }
    struct graph_metric *metrics = *chosen;
    *chosen = NULL;
    arrfree(own);
    return metrics;
}

uint64_t *graph_metric_costs(const struct call_graph *graph, const struct graph_metric *metric)
{
    uint64_t *costs = ALLOCATE(uint64_t, arrlenu(graph->rows));
    array_each (event, graph->events) {
        unsigned __int128 factor = metric->factors[event - graph->events];
        for (size_t row = 0; factor && row < arrlenu(event->by_row); row++)
            costs[row] += (uint64_t)MINIMUM(factor * event->by_row[row],
                                            (unsigned __int128)(GRAPH_MOST_COST - costs[row]));
    }
    return costs;
}
