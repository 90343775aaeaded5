#include "base/quantity.h"
#include "remote/link.h"

enum { MOST_NOISE_BYTES = 1 << 20 };

static struct error *offer_recorder(struct link *link, const char *lack, const char *system)
{
    link->lack = lack;
    TRY(bootstrap_load(link->host, system, &link->setting->recorder));
    AUTO_FREE char *script = bootstrap_second_script(&link->setting->recorder);
    buffer_append_string(&link->to_host.buffer, script);
    return NULL;
}

static void send_recorder(struct link *link, const char *folder)
{
    struct bytes recorder = buffer_bytes(&link->setting->recorder.bytes);
    link_tell(link, "It has %s, so the lean recorder (%s) is sent, to be %s%s.", link->lack,
              quantity_bytes(recorder.size).text, *folder ? "kept in " : "removed afterwards",
              folder);
    queue_add(&link->to_host, recorder);
    link->was_sent = true;
}

static struct error *hear_answer(struct link *link, char *detail)
{
    const char *word = strsep(&detail, " ");
    const char *rest = detail ? detail : "";
    link->stage = LINK_PREPARING;
    if (strcmp(word, "lacks") == 0 && !link->lack)
        return offer_recorder(link, "no dogfish", rest);
    if (strcmp(word, "differs") == 0 && !link->lack)
        return offer_recorder(link, "another version of dogfish", rest);
    if (strcmp(word, "fails") == 0)
        return bootstrap_explain(link->host, rest);
    if (strcmp(word, "send") == 0 && link->lack && !link->was_sent)
        send_recorder(link, rest);
    if (strcmp(word, "serves") == 0)
        link->stage = LINK_SERVED;
    if (link->stage == LINK_SERVED && link->lack && !link->was_sent)
        link_tell(link, "It has %s, so the lean recorder that was sent before is used.",
                  link->lack);
    return NULL;
}

struct error *link_hear_greeting(struct link *link)
{
    while (link->stage < LINK_SERVED) {
        AUTO_FREE char *line = link_take_line(&link->from_host, false);
        if (!line)
            return NULL;
        link->noise_bytes += strlen(line) + 1;
        if (link->noise_bytes > MOST_NOISE_BYTES)
            return error_advise(error_new("the login on %s prints without end", link->host),
                                "Have its scripts print only in interactive shells.");
        // A login script may have left its last line open.
        char *token = strstr(line, link->token);
        if (token != line && *line)
            link_tell(link, "%.*s", (int)(token ? (size_t)(token - line) : strlen(line)), line);
        if (token && token[strlen(link->token)] == ' ')
            TRY(hear_answer(link, token + strlen(link->token) + 1));
    }
    return NULL;
}
