// Operations, trends and chains of small routines, and of random mutations of one.
#include "binary/dataflow.h"
#include "unit.h"

enum { RAX = REGISTER_FIRST_GENERAL, RCX, RDX, RBX, RSP, RBP, RSI, RDI };
enum { XMM0 = REGISTER_FIRST_VECTOR, XMM1, XMM2, ADDRESS = 0x1000 };

struct sample {
    struct code *code;
    struct routine routine;
    struct dataflow *flow;
};

static uint8_t *from_hex(const char *hex)
{
    uint8_t *bytes = NULL;
    for (; *hex; hex += 2)
        arrput(bytes, (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16));
    return bytes;
}

static void sample_init_bytes(struct sample *sample, uint8_t *bytes)
{
    sample->code = ALLOCATE(struct code, 1);
    *sample->code = (struct code){.address = ADDRESS, .bytes = bytes, .size = arrlenu(bytes)};
    arrput(sample->code->lines, (struct code_line){0});
    routine_init(&sample->routine, &(struct module_code){0}, sample->code);
    sample->flow = dataflow_new(&sample->routine);
    assert_non_null(sample->flow);
}

static void sample_init(struct sample *sample, const char *hex)
{
    sample_init_bytes(sample, from_hex(hex));
}

static void sample_deinit(struct sample *sample)
{
    dataflow_free(sample->flow);
    routine_deinit(&sample->routine);
    arrfree(sample->code->bytes);
    arrfree(sample->code->lines);
    free(sample->code);
}

static struct trend address_trend(const struct sample *sample, uint32_t step)
{
    return dataflow_address_trend(sample->flow, sample->routine.steps[step].loop, step);
}

static struct trend result_trend(const struct sample *sample, uint32_t step)
{
    return dataflow_trend(sample->flow, sample->routine.steps[step].loop,
                          dataflow_result(sample->flow, step));
}

TEST(operations)
{
    static const struct {
        const char *text;
        const char *hex;
        enum operation_kind kind;
        unsigned element_size;
        unsigned vector_size;
        register_id destination;
        register_id sources[OPERATION_MAX_SOURCES];
    } rows[] = {
        {"divsd xmm0, xmm1", "f20f5ec1", OPERATION_DIVIDE, 8, 0, XMM0, {XMM0, XMM1}},
        {"vdivps ymm0, ymm1, [rax]",
         "c5f45e00",
         OPERATION_DIVIDE,
         4,
         32,
         XMM0,
         {XMM1, OPERAND_MEMORY}},
        {"vaddpd zmm0, zmm1, zmm2", "62f1f54858c2", OPERATION_ADD, 8, 64, XMM0, {XMM1, XMM2}},
        {"vfmadd132sd xmm0, xmm1, xmm2",
         "c4e2f199c2",
         OPERATION_MULTIPLY_ADD,
         8,
         0,
         XMM0,
         {XMM0, XMM2, XMM1}},
        {"vfmadd231sd xmm0, xmm1, xmm2",
         "c4e2f1b9c2",
         OPERATION_MULTIPLY_ADD,
         8,
         0,
         XMM0,
         {XMM2, XMM1, XMM0}},
        {"idiv ecx", "f7f9", OPERATION_DIVIDE, 4, 0, RAX, {RAX, RCX}},
        {"vsqrtsd xmm0, xmm1, xmm2", "c5f351c2", OPERATION_SQUARE_ROOT, 8, 0, XMM0, {XMM2}},
        {"cvtss2sd xmm0, xmm1", "f30f5ac1", OPERATION_CONVERT, 8, 0, XMM0, {XMM1}},
        {"pminsd xmm0, xmm1", "660f3839c1", OPERATION_MINIMUM_MAXIMUM, 4, 16, XMM0, {XMM0, XMM1}},
        {"xor eax, eax", "31c0", OPERATION_CONSTANT, 4, 0, RAX},
        {"inc rdx", "48ffc2", OPERATION_ADD, 8, 0, RDX, {RDX, OPERAND_IMMEDIATE}},
        {"cmovl rax, rdx", "480f4cc2", OPERATION_SELECT, 8, 0, RAX, {RAX, RDX}},
        {"movsd [rdi], xmm1", "f20f110f", OPERATION_MOVE, 8, 0, OPERAND_MEMORY, {XMM1}},
        {"lea rax, [rdi+rsi*8]", "488d04f7", OPERATION_ADDRESS, 8, 0, RAX},
        {"cmp rax, [rdi]", "483b07", OPERATION_COMPARE, 8, 0, REGISTER_NONE, {RAX, OPERAND_MEMORY}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        CLEANUP(sample_deinit) struct sample code;
        sample_init(&code, rows[i].hex);
        const struct operation *found = &code.routine.steps[0].operation;
        if (found->kind != rows[i].kind || found->element.size != rows[i].element_size ||
            found->vector_size != rows[i].vector_size ||
            found->destination != rows[i].destination ||
            memcmp(found->sources, rows[i].sources, found->source_count) != 0 ||
            rows[i].sources[found->source_count])
            fail_msg("%s is misread", rows[i].text);
    }
}

TEST(atomics_and_accesses)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "f083050001000001"   // 0  lock add dword ptr [rip+0x100], 1
                "8707"               // 1  xchg [rdi], eax
                "92"                 // 2  xchg edx, eax
                "64488b042528000000" // 3  mov rax, fs:[0x28]
                "0f1808");           // 4  prefetcht0 [rax]
    const struct step *steps = code.routine.steps;
    assert_true(steps[0].operation.is_atomic && steps[1].operation.is_atomic);
    assert_false(steps[2].operation.is_atomic);
    assert_int_equal(steps[0].operation.access.displacement, steps[1].address + 0x100);
    assert_true(steps[3].operation.access.is_thread_local);
    assert_false(operation_touches_memory(&steps[4].operation));
}

TEST(a_column_walk_has_a_step_in_each_loop)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "31c9"     // 0  xor ecx, ecx
                "488d04cf" // 1  1: lea rax, [rdi+rcx*8]
                "f20f5800" // 2  2: addsd xmm0, [rax]
                "4801f0"   // 3  add rax, rsi
                "4839d0"   // 4  cmp rax, rdx
                "72f4"     // 5  jb 2b
                "48ffc1"   // 6  inc rcx
                "4883f964" // 7  cmp rcx, 100
                "75e7"     // 8  jne 1b
                "c3");     // 9  ret
    struct trend inner = address_trend(&code, 2);
    assert_int_equal(inner.kind, TREND_LINEAR);
    assert_int_equal(dataflow_argument(code.flow, inner.step_value), RSI);
    struct trend outer = dataflow_address_trend(code.flow, 1, 2);
    assert_true(outer.kind == TREND_LINEAR && outer.step == 8 && !outer.step_value);
    const struct chain *chains = dataflow_chains(code.flow, 2);
    assert_int_equal(arrlenu(chains), 2);
    assert_true(chains[0].steps[0] == 2 && chains[0].latency == 4 && !chains[0].is_induction);
    assert_true(chains[1].is_induction);
}

TEST(addresses_come_from_loads)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "486306"   // 0  1: movsxd rax, dword ptr [rsi]
                "488b14c3" // 1  mov rdx, [rbx+rax*8]
                "4883c604" // 2  add rsi, 4
                "488b4f08" // 3  mov rcx, [rdi+8]
                "488b3f"   // 4  mov rdi, [rdi]
                "488b4310" // 5  mov rax, [rbx+16]
                "4885ff"   // 6  test rdi, rdi
                "75e5"     // 7  jne 1b
                "c3");     // 8  ret
    assert_int_equal(address_trend(&code, 0).step, 4);
    assert_int_equal(address_trend(&code, 1).kind, TREND_LOADED);
    assert_int_equal(address_trend(&code, 1).load, 0);
    assert_int_equal(address_trend(&code, 3).kind, TREND_CHASED);
    assert_int_equal(address_trend(&code, 3).load, 4);
    assert_true(result_trend(&code, 5).kind == TREND_INVARIANT &&
                result_trend(&code, 5).is_reloaded);
    assert_true(dataflow_chains(code.flow, 1)[0].has_load);
}

TEST(values_pass_through_slots_calls_and_pushes)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "4883ec18"         // 0  sub rsp, 24
                "48c7042400000000" // 1  mov qword ptr [rsp], 0
                "f20f11442408"     // 2  movsd [rsp+8], xmm0
                "53"               // 3  1: push rbx
                "488b442408"       // 4  mov rax, [rsp+8]
                "8b0c83"           // 5  mov ecx, [rbx+rax*4]
                "ffd5"             // 6  call rbp
                "5b"               // 7  pop rbx
                "f20f5e442408"     // 8  divsd xmm0, [rsp+8]
                "4883042402"       // 9  add qword ptr [rsp], 2
                "75e7"             // 10  jne 1b
                "c3");             // 11  ret
    assert_int_equal(result_trend(&code, 4).step, 2);
    value_id divisor = dataflow_operand(code.flow, 8, OPERAND_MEMORY);
    assert_int_equal(dataflow_argument(code.flow, divisor), XMM0);
    assert_int_equal(dataflow_maker(code.flow, dataflow_operand(code.flow, 8, XMM0)), 6);
    const struct chain *counter = dataflow_chains(code.flow, 1);
    assert_true(counter->is_in_memory && counter->is_induction && counter->latency > 1);
}

TEST(a_slot_whose_address_escapes_is_not_followed)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "48c744240807000000" // 0  mov qword ptr [rsp+8], 7
                "488d7c2408"         // 1  lea rdi, [rsp+8]
                "ffd5"               // 2  call rbp
                "488b442408"         // 3  mov rax, [rsp+8]
                "c3");               // 4  ret
    int64_t constant;
    assert_false(dataflow_constant(code.flow, dataflow_result(code.flow, 3), &constant));
}

TEST(a_sum_in_memory_is_a_chain_and_an_update_in_place_is_none)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "f20f1002" // 0  1: movsd xmm0, [rdx]
                "f20f58c1" // 1  addsd xmm0, xmm1
                "f20f1102" // 2  movsd [rdx], xmm0
                "0107"     // 3  add [rdi], eax
                "4883c704" // 4  add rdi, 4
                "75ec"     // 5  jne 1b
                "c3");     // 6  ret
    const struct chain *chains = dataflow_chains(code.flow, 1);
    assert_int_equal(arrlenu(chains), 2);
    assert_true(chains[0].is_in_memory && chains[0].latency == 9);
    assert_int_equal(result_trend(&code, 0).kind, TREND_COMPUTED);
}

TEST(a_counter_that_some_rounds_skip_is_not_linear)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "3907"     // 0  1: cmp [rdi], eax
                "7406"     // 1  je 2f
                "8906"     // 2  mov [rsi], eax
                "4883c604" // 3  add rsi, 4
                "4883c704" // 4  2: add rdi, 4
                "75f0"     // 5  jne 1b
                "c3");     // 6  ret
    assert_int_equal(address_trend(&code, 0).kind, TREND_LINEAR);
    assert_int_equal(address_trend(&code, 2).kind, TREND_COMPUTED);
}

static void ask_everything(const struct sample *sample)
{
    const struct routine *routine = &sample->routine;
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++)
        for (uint32_t loop = 0; loop <= arrlenu(routine->loops); loop++) {
            struct trend trend = dataflow_address_trend(sample->flow, loop, step);
            if (trend.kind >= TREND_LOADED)
                assert_true(routine->steps[trend.load].operation.access.reads &&
                            routine_loop_holds(routine, loop, trend.load));
        }
    for (uint32_t loop = 1; loop <= arrlenu(routine->loops); loop++) {
        const struct chain *chains = dataflow_chains(sample->flow, loop);
        array_each (chain, chains)
            array_each (step, chain->steps)
                assert_true(routine_loop_holds(routine, loop, *step));
    }
}

TEST(any_bytes_can_be_followed)
{
    CLEANUP(sample_deinit) struct sample code;
    sample_init(&code,
                "4883ec18" // 0  sub rsp, 24
                "48890c24" // 1  1: mov [rsp], rcx
                "488d04cf" // 2  lea rax, [rdi+rcx*8]
                "488b10"   // 3  2: mov rdx, [rax]
                "486bf003" // 4  imul rsi, rax, 3
                "4801d8"   // 5  add rax, rbx
                "7409"     // 6  je 3f
                "ffe2"     // 7  jmp rdx
                "488b3f"   // 8  mov rdi, [rdi]
                "48017500" // 9  add [rbp], rsi
                "48c1e602" // 10  3: shl rsi, 2
                "72e5"     // 11  jb 2b
                "488b0c24" // 12  mov rcx, [rsp]
                "48ffc1"   // 13  inc rcx
                "75d4"     // 14  jne 1b
                "c3");     // 15  ret
    uint64_t seed = 8;
    for (int round = 0; round < 3000; round++) {
        uint8_t *bytes = NULL;
        memcpy(arraddnptr(bytes, code.code->size), code.code->bytes, code.code->size);
        random_mutate(&seed, bytes, arrlenu(bytes));
        CLEANUP(sample_deinit) struct sample mutant;
        sample_init_bytes(&mutant, bytes);
        ask_everything(&mutant);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations),
        cmocka_unit_test(atomics_and_accesses),
        cmocka_unit_test(a_column_walk_has_a_step_in_each_loop),
        cmocka_unit_test(addresses_come_from_loads),
        cmocka_unit_test(values_pass_through_slots_calls_and_pushes),
        cmocka_unit_test(a_slot_whose_address_escapes_is_not_followed),
        cmocka_unit_test(a_sum_in_memory_is_a_chain_and_an_update_in_place_is_none),
        cmocka_unit_test(a_counter_that_some_rounds_skip_is_not_linear),
        cmocka_unit_test(any_bytes_can_be_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
