#include "model/runtime_facts.h"

#include "base/array.h"
#include "base/text.h"

void runtime_facts_add(struct run *run, struct runtime_fact fact)
{
    const char *parts[] = {fact.runtime, fact.version, fact.id, fact.detail};
    AUTO_BUFFER struct buffer line = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_append_printable(&line, parts[i]);
        buffer_append_string(&line, i + 1 < COUNT_OF(parts) ? "\t" : "\n");
    }
    const char *known = run->runtimes ? run->runtimes : "";
    size_t count = 0;
    for (const char *rest = known; *rest; rest = strchr(rest, '\n') + 1)
        if (text_starts_with(rest, buffer_text(&line)) || ++count == RUNTIME_MOST_FACTS)
            return;
    memory_replace_string(&run->runtimes, memory_format("%s%s", known, buffer_text(&line)));
}

struct runtime_facts runtime_facts_read(const struct run *run)
{
    struct runtime_facts facts = {.text = memory_copy_string(run->runtimes ? run->runtimes : "")};
    for (char *rest = facts.text, *line;
         arrlenu(facts.all) < RUNTIME_MOST_FACTS && (line = strsep(&rest, "\n"));) {
        struct runtime_fact fact;
        fact.runtime = strsep(&line, "\t");
        fact.version = strsep(&line, "\t");
        fact.id = strsep(&line, "\t");
        fact.detail = strsep(&line, "\t");
        if (fact.detail)
            arrput(facts.all, fact);
    }
    return facts;
}

void runtime_facts_deinit(struct runtime_facts *facts)
{
    arrfree(facts->all);
    free(facts->text);
}
