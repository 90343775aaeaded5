// Java's names, the agent's record of inlined methods, and the frames of a JVM's code.
#include "abi/java_agent.h"
#include "capture/jit/scopes.h"
#include "symbolize/java_names.h"
#include "unit.h"
#include "unwind/architecture.h"

static void assert_spelled(const char *symbol, const char *signature)
{
    CLEANUP(demangled_deinit) struct demangled read = java_name_read(symbol);
    assert_string_equal(read.signature, signature);
    assert_int_equal(strlen(read.name), strcspn(signature, "("));
}

TEST(names_read_as_in_java)
{
    assert_spelled("Ldemo/Solver;.relax([[DIZ)V", "demo.Solver.relax(double[][], int, boolean)");
    assert_spelled("LA$B;.<init>(Ljava/lang/String;[Ljava/lang/ref/Cleaner;)V",
                   "A$B.<init>(String, java.lang.ref.Cleaner[])");
    assert_spelled("LA$$Lambda$14.0x00007f3;.run()V", "A$$Lambda.run()");
    assert_spelled("LA$$Lambda.0x00007f3;.run()V", "A$$Lambda.run()");
    assert_spelled("LForm$MH2.0x00007f3;.invoke(J)V", "Form$MH2.invoke(long)");
    assert_spelled("LA;.cut(IL", "A.cut(int, …)");
    assert_null(java_name_read("Lazy").name);
}

// a() at line 5 holds b(), and goes on at line 6.
static struct buffer make_scopes(void)
{
    static const char methods[] = "\4\0\0\0LA;.a()V\0A.java\0\11\0\0\0LB;.b([J)V\0B.java";
    static const struct jitdump_scope scopes[] = {
        {0, 0, 0, 5}, {0, 1, 1, 10}, {2, 1, 1, 11}, {4, 0, 0, 6}};
    struct buffer body = {0};
    buffer_append(&body, (uint32_t[]){0x1000, 0, 2}, 12);
    buffer_append(&body, methods, sizeof methods);
    buffer_append(&body, scopes, sizeof scopes);
    return body;
}

// For free(): the inlined calls at an offset, innermost first.
static char *describe(struct bytes body, uint64_t offset)
{
    struct generated_piece read = {memory_copy_string("f"), .start = 0x1000, .size = 8};
    jit_scopes_read(reader_of(body), &read);
    struct generated *generated = generated_create();
    struct frame frame = {
        generated_place(generated, generated_add(generated, read), 0x1000 + offset), 1};
    CLEANUP(names_deinit) struct names names;
    names_init(&names);
    struct buffer text = {0};
    for (location_id id = generated_locate(generated, (struct generated_request){frame}, &names);
         id; id = names.locations[id].inlined_at)
        buffer_format(&text, "%s:%u ",
                      names_text(&names, names.functions[names.locations[id].function].name),
                      names.locations[id].line);
    generated_destroy(generated);
    return buffer_take_text(&text);
}

TEST(inlined_methods_stand_under_their_calls)
{
    static const char *const expected[] = {"B.b:10 A.a:5 ", "B.b:11 A.a:5 ", "A.a:6 "};
    AUTO_BUFFER struct buffer body = make_scopes();
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        AUTO_FREE char *found = describe(buffer_bytes(&body), 2 * i + 1);
        assert_string_equal(found, expected[i]);
    }
}

TEST(a_damaged_record_still_gives_a_function)
{
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        AUTO_BUFFER struct buffer body = make_scopes();
        random_mutate(&seed, body.data, body.size);
        body.size -= round % 4 ? 0 : random_below(&seed, body.size);
        AUTO_FREE char *found = describe(buffer_bytes(&body), round % 8);
        assert_contains(found, ":");
    }
}

static size_t read_code(void *code, uint64_t address, uint8_t *bytes, size_t size)
{
    struct bytes part = bytes_slice(*(struct bytes *)code, address, size);
    if (part.size)
        memcpy(bytes, part.data, part.size);
    return part.size;
}

TEST(frames_are_found_in_prologues_epilogues_and_stubs)
{
    enum { BY_FP = -1, UNKNOWN = 0 };
    static const uint8_t code[] = {
        0x55,                         //  0 push rbp
        0x48, 0x8b, 0xec,             //  1 mov rbp, rsp
        0x48, 0x83, 0xec, 0x10,       //  4 sub rsp, 16
        0x48, 0x83, 0xc4, 0x10,       //  8 add rsp, 16
        0x5d,                         // 12 pop rbp
        0xc3,                         // 13 ret
        0x48, 0x83, 0xec, 0x18,       // 14 sub rsp, 24
        0x48, 0x89, 0x6c, 0x24, 0x10, // 18 mov [rsp+16], rbp
        0x48, 0x8b, 0xec,             // 23 mov rbp, rsp
        0x48, 0x83, 0xc5, 0x10,       // 26 add rbp, 16
        0xe8, 0,    0,    0,    0,    // 30 call
        0xff, 0x63, 0x40,             // 35 jmp [rbx+64]
        0x74, 0x02,                   // 38 je 42
        0xff, 0xd0,                   // 40 call rax
        0xff, 0xe1,                   // 42 jmp rcx
    };
    static const int cfa_offsets[][2] = {{0, 8},   {1, 16},     {4, BY_FP}, {12, BY_FP},
                                         {13, 8},  {14, 8},     {18, 32},   {23, 32},
                                         {26, 32}, {30, BY_FP}, {35, 8},    {38, UNKNOWN}};
    struct bytes bytes = {code, sizeof code};
    struct unwind_rule rule;
    for (size_t i = 0; i < COUNT_OF(cfa_offsets); i++) {
        assert_true(
            architecture_rule_of_hotspot(read_code, &bytes, (uint64_t)cfa_offsets[i][0], &rule));
        assert_int_equal(rule.kind == UNWIND_FROM_FP ? BY_FP : rule.cfa_offset, cfa_offsets[i][1]);
    }
    assert_false(architecture_rule_of_hotspot(read_code, &bytes, sizeof code, &rule));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_read_as_in_java),
        cmocka_unit_test(inlined_methods_stand_under_their_calls),
        cmocka_unit_test(a_damaged_record_still_gives_a_function),
        cmocka_unit_test(frames_are_found_in_prologues_epilogues_and_stubs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
