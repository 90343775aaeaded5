// What lies around the content of any file: gzip, UTF-16, lines, and a recording's chunks.
#include "examine.h"
#include "formats/exports/gzip.h"
#include "store_fixture.h"

// Else no mutation would reach the decompression.
static void mend_checksums(uint8_t *file, size_t size)
{
    struct store_chunk_header header;
    for (size_t at = HEADER_BYTES; at + sizeof header <= size;
         at += sizeof header + header.stored_size) {
        memcpy(&header, file + at, sizeof header);
        if (header.stored_size > size - at - sizeof header)
            return;
        header.checksum = store_checksum(&header, file + at + sizeof header);
        memcpy(file + at, &header, sizeof header);
    }
}

// As the viewer reads a file that is still being written.
static void follow(struct bytes file)
{
    AUTO_CLOSE int descriptor = memfd_create("input", MFD_CLOEXEC);
    size_t half = file.size / 2;
    fuzz_check(pwrite(descriptor, file.data, half, 0) == (ssize_t)half);
    AUTO_PROFILE struct profile profile;
    profile_init(&profile);
    struct store_reader *reader = NULL;
    if (!fuzz_succeeds(store_reader_create(descriptor, "input", &profile, &reader)))
        return;
    store_reader_catch_up(reader);
    fuzz_check(pwrite(descriptor, file.data, file.size, 0) == (ssize_t)file.size);
    store_reader_catch_up(reader);
    store_reader_destroy(reader);
}

static void read_file(struct bytes file)
{
    AUTO_PROFILE struct profile profile;
    profile_init(&profile);
    fuzz_succeeds(foreign_read_bytes(file, "input", &profile));
}

// However it is encoded, each byte is in one line at most.
static void read_lines(struct bytes file)
{
    CLEANUP(input_deinit) struct input_stream input;
    input_init_bytes(&input, file, "input");
    input_undo_gzip(&input);
    input_decode_text(&input);
    for (struct bytes line; input_line(&input, &line);)
        fuzz_check(!line.size ||
                   (!memchr(line.data, '\n', line.size) && !memchr(line.data, '\r', line.size)));
}

static void run(struct bytes input)
{
    read_file(input);
    if (!store_recognizes(input)) {
        read_lines(input);
        return;
    }
    AUTO_FREE uint8_t *mended = memcpy(memory_resize(NULL, input.size), input.data, input.size);
    mend_checksums(mended, input.size);
    read_file((struct bytes){mended, input.size});
    follow((struct bytes){mended, input.size});
}

static void add_seed(struct bytes file)
{
    fuzz_add_seed(file);
    AUTO_FREE char *packed = NULL;
    size_t size;
    FILE *out = memory_require(open_memstream(&packed, &size));
    // In two members.
    for (size_t at = 0, step = file.size / 2 + 1; at < file.size; at += step) {
        struct gzip_writer *writer = gzip_begin(out);
        gzip_write(writer, bytes_slice(file, at, step));
        gzip_end(writer);
    }
    fclose(out);
    fuzz_add_seed((struct bytes){(const uint8_t *)packed, size});
}

static void add_utf16(bool is_big_endian, bool has_mark)
{
    static const uint16_t text[] = u"\ufeffmain;l\u00f6se;\U0001f41f 3\r\nmain;\u20ac 2\r\n";
    AUTO_BUFFER struct buffer file = {0};
    for (const uint16_t *unit = text + !has_mark; *unit; unit++)
        buffer_append(&file, &(uint16_t){is_big_endian ? __builtin_bswap16(*unit) : *unit}, 2);
    add_seed(buffer_bytes(&file));
}

static void make_seeds(void)
{
    AUTO_BUFFER struct buffer recording = example_file();
    add_seed(buffer_bytes(&recording));
    add_seed(bytes_of_string("\xef\xbb\xbfmain;a 1\rmain;b 2\r\nmain 3"));
    add_seed(bytes_of_string("[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":2}]"));
    for (int kind = 0; kind < 4; kind++)
        add_utf16(kind & 1, kind & 2);
}

static const char *const words[] = {"\x1f\x8b\x08", "\xff\xfe", "\xfe\xff", "\xef\xbb\xbf",
                                    "\r\n",         "\xd8",     "\xdc",     "\x28\xb5\x2f\xfd",
                                    STORE_MAGIC,    NULL};

const struct fuzz_target fuzz_container = {run, make_seeds, words, .seeded_mutations = 400};
