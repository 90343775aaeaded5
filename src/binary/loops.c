// A loop is a strongly connected component of the flow graph. Its inner loops are the components
// that remain without the edges back to its head. Unlike dominators, this needs no knowledge of
// where exceptions enter.
#include "binary/loops.h"

#include "base/array.h"

#define NO_NODE UINT32_MAX

// The nodes are the steps, and one more that every indirect jump leads to. That one leads to each
// step that nothing else reaches: the cases of a switch.
struct node {
    uint32_t loop;
    bool is_head;
    bool is_pending; // visited, and not yet in a component
    uint32_t order;  // of the visit; 0 before it
    uint32_t lowest; // order that it can reach
    uint32_t next_edge;
};

struct search {
    const struct flow_step *steps;
    uint32_t hub;
    uint32_t *cases;
    struct node *nodes;
    uint32_t *path;
    uint32_t *pending;
    uint32_t visited;
    struct loop *loops;
};

static uint32_t *find_cases(const struct flow_step *steps)
{
    AUTO_FREE bool *is_target = ALLOCATE(bool, arrlenu(steps) + 1);
    array_each (step, steps)
        is_target[step->target] = true;
    uint32_t *cases = NULL;
    bool is_reached = true;
    for (uint32_t i = 0; i < arrlenu(steps); i++) {
        is_reached |= is_target[i + 1];
        if (!is_reached && steps[i].is_padding)
            continue;
        if (!is_reached)
            arrput(cases, i);
        is_reached = flow_falls_through(&steps[i]);
    }
    return cases;
}

// Returns false past the last edge. An edge may lead to NO_NODE.
static bool follow(const struct search *search, uint32_t node, uint32_t edge, uint32_t *next)
{
    if (node == search->hub) {
        *next = edge < arrlenu(search->cases) ? search->cases[edge] : NO_NODE;
        return *next != NO_NODE;
    }
    const struct flow_step *step = &search->steps[node];
    if (edge == 0)
        *next = flow_falls_through(step) && node + 1 < search->hub ? node + 1 : NO_NODE;
    else
        *next = step->is_indirect ? search->hub : step->target - 1;
    return edge < 2;
}

static void enter(struct search *search, uint32_t id)
{
    struct node *node = &search->nodes[id];
    node->order = node->lowest = ++search->visited;
    node->is_pending = true;
    arrput(search->path, id);
    arrput(search->pending, id);
}

static void close_component(struct search *search, uint32_t head, uint32_t depth)
{
    struct node *first = &search->nodes[head];
    bool repeats_itself = head != search->hub && search->steps[head].target == head + 1;
    bool is_loop = arrlast(search->pending) != head || (repeats_itself && !first->is_head);
    if (is_loop)
        arrput(search->loops, ((struct loop){first->loop, depth}));
    first->is_head |= is_loop;
    for (struct node *node = NULL; node != first;) {
        node = &search->nodes[arrpop(search->pending)];
        node->is_pending = false;
        node->loop = is_loop ? (uint32_t)arrlenu(search->loops) : node->loop;
    }
}

// Tarjan's algorithm, kept to the loop that `root` is in.
static void search_from(struct search *search, uint32_t root, uint32_t depth)
{
    enter(search, root);
    while (arrlenu(search->path)) {
        uint32_t id = arrlast(search->path);
        struct node *node = &search->nodes[id];
        uint32_t next;
        if (follow(search, id, node->next_edge++, &next)) {
            const struct node *other = next == NO_NODE ? NULL : &search->nodes[next];
            if (!other || other->is_head || other->loop != node->loop)
                continue;
            if (!other->order)
                enter(search, next);
            else if (other->is_pending)
                node->lowest = MINIMUM(node->lowest, other->order);
            continue;
        }
        arrsetlen(search->path, arrlenu(search->path) - 1);
        if (node->lowest == node->order) {
            close_component(search, id, depth);
        } else {
            struct node *parent = &search->nodes[arrlast(search->path)];
            parent->lowest = MINIMUM(parent->lowest, node->lowest);
        }
    }
}

// Returns whether it found any.
static bool find_at_depth(struct search *search, uint32_t depth, size_t first_outer)
{
    size_t count_before = arrlenu(search->loops);
    for (uint32_t id = 0; id <= search->hub; id++)
        search->nodes[id].order = search->nodes[id].next_edge = 0;
    // Starting from the heads makes each inner loop's head the place where it is entered.
    for (uint32_t id = 0; id <= search->hub; id++) {
        const struct node *node = &search->nodes[id];
        if (!node->order && (depth == 0 || (node->is_head && node->loop > first_outer)))
            search_from(search, id, depth);
    }
    return arrlenu(search->loops) > count_before;
}

struct loops loops_find(const struct flow_step *steps)
{
    if (!steps)
        return (struct loops){0};
    uint32_t count = (uint32_t)arrlenu(steps);
    struct search search = {steps, count, find_cases(steps), ALLOCATE(struct node, count + 1)};
    size_t first_outer = 0;
    for (uint32_t depth = 0; depth < LOOPS_MAX_DEPTH; depth++) {
        size_t first_new = arrlenu(search.loops);
        if (!find_at_depth(&search, depth, first_outer))
            break;
        first_outer = first_new;
    }
    struct loops loops = {search.loops, ALLOCATE(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        loops.of_step[i] = search.nodes[i].loop;
    arrfree(search.cases);
    arrfree(search.path);
    arrfree(search.pending);
    free(search.nodes);
    return loops;
}

void loops_deinit(struct loops *loops)
{
    arrfree(loops->loops);
    free(loops->of_step);
}
