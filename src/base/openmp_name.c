#include "base/openmp_name.h"

#include <stdio.h>

#include "base/parse.h"
#include "base/text.h"

#define NUMBERED_MARK "._omp_fn."

static const char *find_unnumbered(const char *symbol)
{
    const char *mark = strstr(symbol, ".omp_outlined");
    return mark || !text_starts_with(symbol, ".omp_task_entry.") ? mark : symbol;
}

bool openmp_is_unnumbered(const char *symbol)
{
    return find_unnumbered(symbol);
}

bool openmp_is_region(const char *symbol)
{
    return strstr(symbol, NUMBERED_MARK) || find_unnumbered(symbol);
}

char *openmp_make_symbol(const char *function, unsigned number)
{
    return memory_format("%s" NUMBERED_MARK "%u", function, number - 1);
}

struct openmp_label openmp_cut_label(char *symbol)
{
    struct openmp_label label = {0};
    const char *mark = strstr(symbol, NUMBERED_MARK);
    uint64_t index;
    if (mark && parse_unsigned(mark + strlen(NUMBERED_MARK), UINT16_MAX, &index))
        snprintf(label.text, sizeof label.text, " [omp region %u]", (unsigned)index + 1);
    else if ((mark = strstr(symbol, "._omp_cpyfn.")))
        label = (struct openmp_label){" [omp task copy]"};
    else if ((mark = find_unnumbered(symbol)))
        snprintf(label.text, sizeof label.text, "%s[omp region]", mark > symbol ? " " : "");
    if (mark)
        symbol[mark - symbol] = '\0';
    return label;
}
