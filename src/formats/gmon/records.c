#include "formats/gmon/records.h"

#include <sys/gmon_out.h>

enum { MAX_ARCS = 20000000, MAX_HISTOGRAMS = 4096, MAX_FREQUENCY_HZ = 1000000000 };

// The version is a small number, in either byte order, so a NUL tells this from text.
bool gmon_recognizes(struct bytes head)
{
    return head.size >= sizeof(struct gmon_hdr) && memcmp(head.data, GMON_MAGIC, 4) == 0 &&
           memchr(head.data + 4, 0, 4);
}

static const char *read_histogram(struct reader *file, unsigned word_size,
                                  struct gmon_records *records)
{
    struct gmon_hist_hdr header;
    struct gmon_histogram histogram = {reader_unsigned(file, word_size)};
    histogram.high = reader_unsigned(file, word_size);
    uint64_t count = reader_u32(file);
    histogram.frequency_hz = reader_u32(file);
    struct bytes unit = reader_bytes(file, sizeof header.dimen + sizeof header.dimen_abbrev);
    histogram.bins = reader_bytes(file, count * sizeof(uint16_t));
    if (file->failed)
        return NULL;
    if (histogram.high <= histogram.low || histogram.high - histogram.low > UINT32_MAX ||
        !histogram.frequency_hz || histogram.frequency_hz > MAX_FREQUENCY_HZ ||
        memcmp(unit.data, "seconds", sizeof "seconds") != 0)
        return "a histogram is not of time in some code";
    arrput(records->histograms, histogram);
    return NULL;
}

static void read_arc(struct reader *file, unsigned word_size, struct gmon_records *records)
{
    struct gmon_arc arc = {reader_unsigned(file, word_size)};
    arc.to = reader_unsigned(file, word_size);
    arc.count = reader_u32(file);
    if (!file->failed)
        arrput(records->arcs, arc);
}

// Returns NULL, or what is wrong with it.
static const char *read_record(struct reader *file, unsigned word_size,
                               struct gmon_records *records)
{
    switch (reader_u8(file)) {
    case GMON_TAG_TIME_HIST:
        return read_histogram(file, word_size, records);
    case GMON_TAG_CG_ARC:
        read_arc(file, word_size, records);
        return NULL;
    case GMON_TAG_BB_COUNT: // an address and a count for each basic block, from compilers long gone
        reader_bytes(file, (uint64_t)reader_u32(file) * 2 * word_size);
        return NULL;
    default:
        return "a record is of no known kind";
    }
}

struct error *gmon_records_init(struct gmon_records *records, struct bytes bytes,
                                unsigned word_size, const char *path)
{
    *records = (struct gmon_records){0};
    struct reader file = reader_of(bytes);
    reader_bytes(&file, offsetof(struct gmon_hdr, version));
    if (reader_u32(&file) != GMON_VERSION)
        return error_advise(
            error_new("%s is a gmon.out of another version or byte order than is read", path),
            "Use gprof for it, or sprof if it is from LD_PROFILE.");
    reader_bytes(&file, sizeof(struct gmon_hdr) - offsetof(struct gmon_hdr, spare));
    while (file.left && !records->damage) {
        records->damage = read_record(&file, word_size, records);
        if (arrlenu(records->arcs) > MAX_ARCS || arrlenu(records->histograms) > MAX_HISTOGRAMS)
            return error_advise(
                error_new("%s holds over 20 million arcs or 4,096 histograms", path),
                "Sum them up with `gprof --sum`.");
    }
    records->damage = file.failed ? "it is cut off" : records->damage;
    return NULL;
}

void gmon_records_deinit(struct gmon_records *records)
{
    arrfree(records->histograms);
    arrfree(records->arcs);
}
