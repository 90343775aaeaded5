#include "zone_fixture.h"

#include <stdio.h>

mark_name_id zone_fixture_name(struct fixture *fixture, enum mark_kind kind, const char *name)
{
    struct mark_name **names = &fixture->profile.zones.names;
    uint32_t id = 1;
    for (; id < arrlenu(*names); id++)
        if ((*names)[id].kind == kind && strcmp((*names)[id].name, name) == 0)
            return (mark_name_id)id;
    arrput(*names,
           ((struct mark_name){kind, memory_copy_string(name), memory_copy_string("app.c"), id}));
    return (mark_name_id)id;
}

void zone_fixture_add(struct fixture *fixture, const char *marks)
{
    AUTO_FREE char *copy = memory_copy_string(marks);
    for (char *rest = copy, *text; (text = strtok_r(rest, ",", &rest));) {
        char verb[16], name[64];
        struct raw_mark mark = {strtoull(text, &text, 10)};
        assert_int_equal(sscanf(text, "%15s %63s", verb, name), 2);
        enum mark_kind kind = strcmp(verb, "frame") == 0   ? MARK_FRAME
                              : strcmp(verb, "value") == 0 ? MARK_COUNTER
                                                           : MARK_ZONE;
        const char *value = strstr(text, "is=");
        mark.value = value ? strtod(value + strlen("is="), NULL) : 0;
        mark.thread = (thread_id)number_after(text, "thread=", 1);
        mark.name = zone_fixture_name(fixture, kind, name);
        mark.is_end = strcmp(verb, "end") == 0;
        mark_log_add(&fixture->profile.zones.marks, &mark);
    }
}
