#include "formats/supplement.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "symbolize/archive.h"

enum { FEW_SAMPLES = 100, MAX_COMMENT_COLUMNS = 1000 };

void supplement_sources(const struct foreign_file *file, struct names *names)
{
    if (file->options->is_wary || file->options->code == CODE_OF_NONE)
        return;
    CLEANUP(archive_deinit) struct archive archive = {0};
    for (location_id location = 1; location < arrlenu(names->locations); location++)
        archive_sources(&archive, &(struct module_names){0}, location, names);
    array_each (source, names->sources) {
        struct stat status;
        source->is_newer_than_build = file->modified_unix_ns &&
                                      stat(names_text(names, source->file), &status) == 0 &&
                                      clock_timespec_ns(status.st_mtim) > file->modified_unix_ns;
    }
}

void supplement_comment(struct profile *profile, struct bytes text)
{
    static const char opening[] = "The file says: ";
    AUTO_FREE char *comment = memory_copy_text(text.data, text.size);
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, comment);
    struct buffer message = {0};
    if (!text_starts_with(comment, opening)) // as after one more export
        buffer_append_string(&message, opening);
    text_append_clipped(&message, buffer_text(&printable), MAX_COMMENT_COLUMNS);
    arrput(profile->remarks, ((struct remark){"comment", buffer_take_text(&message)}));
}

void supplement_few_samples(struct profile *profile, uint64_t count)
{
    if (count >= FEW_SAMPLES)
        return;
    arrput(profile->remarks, ((struct remark){"few-samples", quantity_describe_few_samples(count),
                                              "Run it for longer."}));
}
