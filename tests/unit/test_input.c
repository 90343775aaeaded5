// The input of every reader: gzip, encodings, lines and limits.
#include <sys/mman.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/file.h"
#include "foreign_fixture.h"

static void append_gzip(struct buffer *out, struct bytes data, int level)
{
    z_stream stream = {.next_in = data.data, .avail_in = (uInt)data.size};
    assert_int_equal(deflateInit2(&stream, level, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, data.size);
    stream.next_out = buffer_reserve(out, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

// Through a descriptor, which gives it in blocks. Returns each line with a '|' after it.
static char *read_lines(struct bytes file, char **damage)
{
    AUTO_CLOSE int descriptor = memfd_create("test", MFD_CLOEXEC);
    assert_true(file_write_fully(descriptor, file.data, file.size));
    lseek(descriptor, 0, SEEK_SET);
    CLEANUP(input_deinit) struct input_stream input;
    input_init(&input, descriptor, "test", NULL);
    input_undo_gzip(&input);
    input_decode_text(&input);
    struct buffer lines = {0};
    for (struct bytes line; input_line(&input, &line);) {
        buffer_append(&lines, line.data, line.size);
        buffer_append_string(&lines, "|");
    }
    assert_ok(input_take_error(&input));
    if (damage)
        *damage = memory_copy_string(input.damage ? input.damage : "");
    else
        assert_null(input.damage);
    return buffer_take_text(&lines);
}

static void expect_lines(struct bytes file, const char *expected)
{
    AUTO_FREE char *lines = read_lines(file, NULL);
    assert_true(strcmp(lines, expected) == 0);
}

#define BYTES(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

TEST(any_line_break_and_encoding_gives_the_same_lines)
{
    expect_lines(BYTES(""), "");
    expect_lines(BYTES("a\r\n\r\nb\rc\n\nd"), "a||b|c||d|");
    expect_lines(BYTES("a\r"), "a|");
    expect_lines(BYTES("\xef\xbb\xbfx\n"), "x|");
    expect_lines(BYTES("\xff\xfex\0\xe9\0\r\0\n\0\x3d\xd8\x1f\xdc"), "xé|🐟|");
    expect_lines(BYTES("\xfe\xff\0x\x59\x27\0\n"), "x大|");
    expect_lines(BYTES("x\0y\0\n\0"), "xy|");
    expect_lines(BYTES("\0x\0y\0\n"), "xy|");
    // Half a pair, and half a unit.
    expect_lines(BYTES("\xff\xfe\x3d\xd8x\0y"), "\uFFFDx\uFFFD|");
}

// Short lines over several blocks, so that breaks and pairs come to lie across their edges.
TEST(the_edges_of_blocks_and_members_change_nothing)
{
    for (uint64_t round = 0; round < 8; round++) {
        uint64_t seed = round;
        AUTO_BUFFER struct buffer file = {0};
        AUTO_BUFFER struct buffer expected = {0};
        bool is_wide = round % 2;
        while (file.size < 400000) {
            bool has_fish = random_below(&seed, 2);
            struct bytes line =
                is_wide    ? has_fish ? BYTES("\x3d\xd8\x1f\xdc\r\0\n\0") : BYTES("\r\0\n\0")
                   : has_fish ? BYTES("🐟\r\n")
                           : BYTES("\r\n");
            buffer_append(&file, line.data, line.size);
            buffer_append_string(&expected, has_fish ? "🐟|" : "|");
        }
        expect_lines(buffer_bytes(&file), buffer_text(&expected));
        AUTO_BUFFER struct buffer packed = {0};
        size_t cut = random_below(&seed, file.size);
        append_gzip(&packed, bytes_slice(buffer_bytes(&file), 0, cut), 0);
        append_gzip(&packed, BYTES(""), 1);
        append_gzip(&packed, bytes_slice(buffer_bytes(&file), cut, SIZE_MAX), 1);
        buffer_repeat(&packed, 0, round);
        expect_lines(buffer_bytes(&packed), buffer_text(&expected));
    }
}

static void expect_damage(struct bytes file, const char *expected, const char *part)
{
    AUTO_FREE char *damage = NULL;
    AUTO_FREE char *lines = read_lines(file, &damage);
    assert_string_equal(lines, expected);
    assert_contains(damage, part);
}

TEST(damaged_gzip_gives_its_whole_lines_and_says_so)
{
    AUTO_BUFFER struct buffer packed = {0};
    append_gzip(&packed, BYTES("a;b 1\na;c 234\n"), 0);
    // The trailer, and "4\n".
    struct bytes cut = bytes_slice(buffer_bytes(&packed), 0, packed.size - 10);
    expect_damage(cut, "a;b 1|", "cut off at byte 27");
    AUTO_FIXTURE struct fixture fixture;
    assert_ok(fixture_read(&fixture, cut));
    assert_string_equal(fixture_folded(&fixture, ""), "a;b 1\n");
    assert_false(fixture.profile.run.complete);
    assert_contains(fixture.profile.damage, "incomplete");
    AUTO_FIXTURE struct fixture nothing;
    assert_error(fixture_read(&nothing, bytes_slice(cut, 0, 12)), "cut off at byte 12");

    buffer_append_string(&packed, "more");
    expect_damage(buffer_bytes(&packed), "a;b 1|a;c 234|", "is not gzip");
    packed.data[cut.size] = '5';
    expect_damage(buffer_bytes(&packed), "a;b 1|a;c 235|", "may be wrong");
}

TEST(mutated_gzip_does_no_harm)
{
    AUTO_BUFFER struct buffer packed = {0};
    append_gzip(&packed, BYTES("main;solve 12\nmain;solve;cos 30\nmain;print 1\n"), 6);
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        AUTO_FREE uint8_t *data = (uint8_t *)memory_copy_text(packed.data, packed.size);
        random_mutate(&seed, data, packed.size);
        AUTO_FIXTURE struct fixture fixture;
        struct error *error = fixture_read(&fixture, (struct bytes){data, packed.size});
        if (!error && !fixture.profile.damage)
            assert_int_equal(fixture.profile.series[1].weight, 43);
        error_free(error);
    }
}

TEST(a_bomb_and_an_endless_line_are_refused)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_repeat(&text, 'x', 1 << 20);
    AUTO_BUFFER struct buffer member = {0};
    append_gzip(&member, buffer_bytes(&text), 6);
    AUTO_BUFFER struct buffer bomb = {0};
    append_gzip(&bomb, BYTES("a;b 1\n"), 6);
    for (size_t i = 0; i < 2000; i++)
        buffer_append(&bomb, member.data, member.size);
    AUTO_FIXTURE struct fixture fixture;
    assert_error(fixture_read(&fixture, buffer_bytes(&bomb)), "line 2: it is longer than 16 MiB");

    CLEANUP(input_deinit) struct input_stream input;
    input_init_bytes(&input, buffer_bytes(&bomb), "test");
    input_undo_gzip(&input);
    size_t size = 0;
    for (struct bytes block; (block = input_next(&input)).size;)
        size += block.size;
    assert_in_range(size >> 20, 128, 129);
    assert_error(input_take_error(&input), "400 times its size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_line_break_and_encoding_gives_the_same_lines),
        cmocka_unit_test(the_edges_of_blocks_and_members_change_nothing),
        cmocka_unit_test(damaged_gzip_gives_its_whole_lines_and_says_so),
        cmocka_unit_test(mutated_gzip_does_no_harm),
        cmocka_unit_test(a_bomb_and_an_endless_line_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
