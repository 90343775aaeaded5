// Each function's comment lists all the data that it touches outside the stack. Run, it chases a
// list of wasteful structs, and faults on one field of each of some others.
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ALONE __attribute__((noinline, used))

struct vec {
    float x, y, z;
};

struct body {
    char tag;
    struct vec at;
    double mass;
    int32_t history[6];
    int64_t id;
};

struct link {
    char is_seen;
    struct link *next;
    char label[100];
    int64_t value;
    unsigned colour : 3, depth : 9;
    struct body *body;
    char is_last;
};

typedef struct {
    int64_t rows;
    double *cells;
} grid;

struct flags {
    uint32_t id;
    unsigned low : 8, middle : 8, high : 16;
};

struct tagged {
    int kind;
    union {
        char small;
        double real;
    };
};

struct packet {
    int32_t length;
    int16_t samples[];
};

struct header {
    int64_t count;
};

struct larger {
    struct header header;
    int64_t extra;
};

struct page {
    int64_t first;
    char rest[4080];
    int64_t last;
};

__attribute__((used)) struct body bodies[64];
__attribute__((used)) struct flags settings;

// touches: body::mass
ALONE double of_parameter(const struct body *body)
{
    return body->mass;
}

// touches: body::mass
ALONE double of_index(const struct body *all, long i)
{
    return all[i].mass;
}

// touches: body::id
ALONE int64_t of_array_loop(const struct body *all, int count)
{
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += all[i].id;
    return sum;
}

// touches: body::history
ALONE int of_inner_array(const struct body *body, long i)
{
    return body->history[i] + body->history[i / 2 - 1];
}

// touches: link::next, link::value
ALONE int64_t of_chase(const struct link *link)
{
    int64_t sum = 0;
    for (; link; link = link->next)
        sum += link->value;
    return sum;
}

// touches: link::next, link::body, body::at
ALONE float of_pointers_without_variables(const struct link *link)
{
    return link->next->next->body->at.y;
}

static inline __attribute__((always_inline)) float height(const struct vec *at)
{
    return at->z;
}

// touches: body::at
ALONE float of_inlined_part(const struct body *body)
{
    return height(&body->at);
}

// touches: grid::cells, double
ALONE double of_typedef_and_scalars(const grid *grid, long i)
{
    return grid->cells[i];
}

// touches: tagged::real
ALONE double of_union(const struct tagged *tagged)
{
    return tagged->real;
}

// touches: link::colour or depth
ALONE unsigned of_bit_field(const struct link *link)
{
    return link->depth;
}

// touches: packet::samples
ALONE int of_flexible_array(const struct packet *packet, long i)
{
    return packet->samples[i];
}

// touches: body::id, flags::id
ALONE int64_t of_globals(long i)
{
    return bodies[i].id + settings.id;
}

// touches: int, body::tag
ALONE int of_indirect_index(const struct body *all, const int *order, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum = sum * 3 + all[order[i]].tag;
    return sum;
}

// touches: larger::extra
ALONE int64_t of_named_cast(void *data)
{
    struct larger *larger = data;
    return larger->extra;
}

// touches: unknown
ALONE int64_t of_cast_past_the_end(const struct header *header)
{
    return ((const struct larger *)header)->extra;
}

// touches: untyped
ALONE int64_t of_void(const void *data)
{
    return ((const int64_t *)data)[3];
}

// touches: unknown
ALONE int64_t of_number(uintptr_t address)
{
    return *(const int64_t *)address;
}

ALONE void fault_on_last(struct page *pages, int count)
{
    for (int i = 0; i < count; i++)
        pages[i].last = i;
}

int main(void)
{
    enum { LINKS = 1 << 15, PAGES = 256, ROUNDS = 60 };
    struct link *links = calloc(LINKS, sizeof *links);
    size_t at = 0;
    for (size_t i = 1; i < LINKS; i++) {
        size_t next = (at * 5 + 1) % LINKS;
        links[at].next = &links[next];
        at = next;
    }
    int64_t sum = 0;
    for (int i = 0; i < ROUNDS; i++) {
        sum += of_chase(links);
        __asm__ volatile("" ::: "memory");
    }
    fault_on_last(mmap(NULL, PAGES * sizeof(struct page), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                  PAGES);
    free(links);
    return sum != 0;
}
