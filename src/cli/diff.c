#include "cli/command.h"
#include "cli/console.h"
#include "cli/diff_report.h"

static struct error *set_sizes(void *settings, const char *value)
{
    ((struct diff_settings *)settings)->sizes = value;
    return NULL;
}

static struct error *set_element_bytes(void *settings, const char *value)
{
    ((struct diff_settings *)settings)->element_bytes = value;
    return NULL;
}

static struct error *vouch_for_work(void *settings, UNUSED const char *value)
{
    ((struct diff_settings *)settings)->has_same_work = true;
    return NULL;
}

static const struct option_row stretch_options[] = {
    {"same-work", 0, NULL, "they hold the same work, so --fail-above may judge them",
     vouch_for_work},
    {0},
};

static const struct option_row growth_options[] = {
    {"sizes", 0, "LIST", "each recording's problem size, in elements (1k,2k) or bytes (32KiB,1MiB)",
     set_sizes},
    {"element-bytes", 0, "N", "the size of an element, to set the sizes beside the caches",
     set_element_bytes},
    {0},
};

static struct error *diff(struct diff_settings *settings, char **arguments, bool *has_regressed)
{
    AUTO_ARRAY char **words = NULL;
    TRY(command_parse(&diff_command, arguments, settings, &words));
    size_t count = arrlenu(words) - 1;
    if (count < 2)
        return error_advise(error_usage("diff needs two recordings, or more"),
                            "Write `dogfish diff BEFORE AFTER`.");
    return diff_report_print(settings, (const char *const *)words, count, NULL, has_regressed);
}

static int run(char **arguments)
{
    struct diff_settings settings = {0};
    bool has_regressed = false;
    int status = console_finish(diff(&settings, arguments, &has_regressed));
    diff_settings_deinit(&settings);
    return !status && has_regressed ? EXIT_REGRESSION : status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Show what changed between recordings, and whether that is more than noise",
    .usage = "BEFORE AFTER [MORE...] [OPTION...]",
    .groups = {{"Options", diff_report_options},
               {"Stretches of runs (by -p, --duration, --from and the like)", stretch_options},
               {"Growth", growth_options},
               {"Query (data mining applies in the order given)", query_options,
                offsetof(struct diff_settings, input.query)},
               {"Names", input_options, offsetof(struct diff_settings, input)}},
    .choices = {{"view", diff_report_list_views, "Views"}, {"format", diff_report_list_formats}},
    .examples = "  dogfish diff old.dogfish new.dogfish\n"
                "  dogfish diff old.dogfish new.dogfish --fail-above 5 --format markdown\n"
                "  dogfish diff old.dogfish new.dogfish --metric allocs --view inclusive\n"
                "  dogfish diff v1.dogfish v2.dogfish v3.dogfish\n"
                "  dogfish diff 1k.dogfish 8k.dogfish 64k.dogfish --sizes 1k,8k,64k\n",
    .run = run,
};
