// The code that counts. At a function's entry the flags and the 128 bytes under the stack pointer
// are free, and signals spare the latter. So registers are kept there, the stack pointer never
// moves, and one unwind rule holds throughout.
//
// A thread is known by its thread pointer at %fs:0, inverted so that no key is 0. A static program
// starts without one, so it is read only once `rdfsbase`, at 9 ns too slow for every call, has
// shown that the process has it.
#include <asm/hwcap2.h>
#include <sys/auxv.h>

#include "capture/calls/x86_64/emit.h"

#define OWNER_HASH 0x61c88647
#define QUOTE(text) #text
#define DEFINE(macro) ".set .L" #macro ", " QUOTE(macro) "\n"

// The first bytes of the shared code.
struct parameters {
    uint64_t owners;
    uint64_t board;
    uint64_t lanes;
    uint64_t lane_bytes;
    uint64_t key_count;
    uint64_t function_count;
};

// The general way: finds the counter of the caller if those are wanted, and the thread's lane,
// claiming either if it is new. Takes the function's number in rcx and where to go on in rax.
// An owner's row gets its lane before its key, so a signal handler never finds half of one.
// clang-format off
__asm__(DEFINE(OWNER_HASH) DEFINE(BOARD_LANES) DEFINE(BOARD_MAIN_LANE) DEFINE(BOARD_OWNER_BITS)
        DEFINE(BOARD_FUNCTION_BITS) DEFINE(BOARD_KEYS_OFFSET) DEFINE(BOARD_READY_OFFSET)
        ".pushsection .rodata\n"
        "trampoline_shared:\n"
        ".Lowners: .quad 0\n"
        ".Lboard: .quad 0\n"
        ".Llanes: .quad 0\n"
        ".Llane_bytes: .quad 0\n"
        ".Lkey_count: .quad 0\n"
        ".Lfunction_count: .quad 0\n"
        "    mov %rax, -24(%rsp)\n"
        "    mov %rdx, -32(%rsp)\n"
        "    mov %rsi, -40(%rsp)\n"
        "    mov %rdi, -48(%rsp)\n"
        "    mov %r8, -56(%rsp)\n"
        "    cmpq $0, .Lkey_count(%rip)\n"
        "    je .Lfind_lane\n"
        "    cmp $1 << .LBOARD_FUNCTION_BITS, %ecx\n"
        "    jae .Lfind_lane\n"
        "    mov (%rsp), %rdx\n"
        "    shl $.LBOARD_FUNCTION_BITS, %rdx\n"
        "    jz .Lfind_lane\n"
        "    or %rcx, %rdx\n"
        "    movabs $0x9e3779b97f4a7c15, %rsi\n"
        "    imul %rdx, %rsi\n"
        "    shr $40, %rsi\n"
        "    mov .Lboard(%rip), %rdi\n"
        "    mov $32, %r8d\n" // tries, before the call is counted without its caller
        ".Ltry_key:\n"
        "    mov .Lkey_count(%rip), %eax\n"
        "    dec %eax\n"
        "    and %eax, %esi\n"
        "    mov .LBOARD_KEYS_OFFSET(%rdi,%rsi,8), %rax\n"
        "    cmp %rax, %rdx\n"
        "    je .Lhas_key\n"
        "    test %rax, %rax\n"
        "    jnz .Lnext_key\n"
        "    lock cmpxchg %rdx, .LBOARD_KEYS_OFFSET(%rdi,%rsi,8)\n"
        "    jmp .Ltry_key\n"
        ".Lnext_key:\n"
        "    inc %esi\n"
        "    dec %r8d\n"
        "    jnz .Ltry_key\n"
        "    jmp .Lfind_lane\n"
        ".Lhas_key:\n"
        "    mov .Lfunction_count(%rip), %ecx\n"
        "    add %esi, %ecx\n"
        ".Lfind_lane:\n"
        "    mov .Lowners(%rip), %rdi\n"
        "    test %rdi, %rdi\n"
        "    jz .Lshare_lane\n"
        "    cmpb $0, .LBOARD_READY_OFFSET(%rdi)\n"
        "    jne .Lhas_thread_pointer\n"
        "    rdfsbase %rdx\n"
        "    test %rdx, %rdx\n"
        "    jz .Lshare_lane\n"
        "    movb $1, .LBOARD_READY_OFFSET(%rdi)\n"
        ".Lhas_thread_pointer:\n"
        "    mov %fs:0, %rdx\n"
        "    not %rdx\n"
        "    imul $.LOWNER_HASH, %edx, %esi\n"
        "    shr $32 - .LBOARD_OWNER_BITS, %esi\n"
        "    shl $4, %esi\n"
        ".Ltry_owner:\n"
        "    mov 8(%rdi,%rsi), %r8\n"
        "    cmp (%rdi,%rsi), %rdx\n"
        "    je .Lhas_lane\n"
        "    test %r8, %r8\n"
        "    jz .Lclaim_lane\n"
        ".Lnext_owner:\n"
        "    add $16, %esi\n"
        "    and $(16 << .LBOARD_OWNER_BITS) - 1, %esi\n"
        "    jmp .Ltry_owner\n"
        ".Lclaim_lane:\n"
        "    mov .Lboard(%rip), %rax\n"
        "    cmpq $.LBOARD_LANES - 1, (%rax)\n"
        "    jae .Lshare_lane\n"
        "    mov $1, %r8d\n"
        "    lock xadd %r8, (%rax)\n"
        "    add $.LBOARD_MAIN_LANE + 1, %r8\n"
        "    cmp $.LBOARD_LANES, %r8\n"
        "    jae .Lshare_lane\n"
        "    imul .Llane_bytes(%rip), %r8\n"
        "    add .Llanes(%rip), %r8\n"
        "    xor %eax, %eax\n"
        "    lock cmpxchg %r8, 8(%rdi,%rsi)\n"
        "    jne .Lnext_owner\n"
        "    mov %rdx, (%rdi,%rsi)\n"
        ".Lhas_lane:\n"
        "    mov 8(%rdi,%rsi), %r8\n"
        "    incq (%r8,%rcx,8)\n"
        ".Lcounted:\n"
        "    mov -24(%rsp), %rax\n"
        "    mov -32(%rsp), %rdx\n"
        "    mov -40(%rsp), %rsi\n"
        "    mov -48(%rsp), %rdi\n"
        "    mov -56(%rsp), %r8\n"
        "    jmp *%rax\n"
        ".Lshare_lane:\n"
        "    mov .Llanes(%rip), %r8\n"
        "    lock incq (%r8,%rcx,8)\n"
        "    jmp .Lcounted\n"
        "    .org trampoline_shared + 512, 0xcc\n"
        ".popsection\n");
// clang-format on

extern const uint8_t trampoline_shared[TRAMPOLINE_SHARED_BYTES]
    __attribute__((visibility("hidden")));

bool trampolines_can_tell_threads(void)
{
    return getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
}

void trampolines_begin(struct trampolines *trampolines)
{
    struct board_shape shape = trampolines->shape;
    struct parameters parameters = {
        .owners = trampolines->owners_address,
        .board = trampolines->board_address,
        .lanes = trampolines->board_address + board_lanes_offset(shape),
        .lane_bytes = board_lane_bytes(shape),
        .key_count = shape.key_count,
        .function_count = shape.function_count,
    };
    emit_counting_detour(trampolines, 0);
    buffer_append(&trampolines->code, trampoline_shared, sizeof trampoline_shared);
    memcpy(trampolines->code.data, &parameters, sizeof parameters);
}

// At rsp - 8 and rsp - 16.
#define SAVE_RAX "\x48\x89\x44\x24\xf8"
#define SAVE_RCX "\x48\x89\x4c\x24\xf0"
#define RESTORE_RAX "\x48\x8b\x44\x24\xf8"
#define RESTORE_RCX "\x48\x8b\x4c\x24\xf0"

enum { GENERAL_WAY_BYTES = 17, SAVE_BYTES = 10 };

static void emit_general_way(struct trampolines *trampolines, uint32_t counter, uint64_t next)
{
    EMIT(trampolines, "\xb9"); // mov ecx
    emit_u32(trampolines, counter);
    EMIT(trampolines, "\x48\x8d\x05"); // lea rax
    emit_distance(trampolines, next);
    EMIT(trampolines, "\xe9");
    emit_distance(trampolines, trampolines->address + sizeof(struct parameters));
}

static void emit_short_distance(struct trampolines *trampolines, uint64_t target)
{
    buffer_repeat(&trampolines->code, (char)(target - emit_address(trampolines) - 1), 1);
}

// For a thread whose lane is in the first row that it looks at. Others go to `general_way`.
static void emit_quick_way(struct trampolines *trampolines, uint32_t counter, uint64_t general_way)
{
    EMIT(trampolines, "\x48\x8b\x05"); // mov rax, [owners]
    emit_distance(trampolines, trampolines->address + offsetof(struct parameters, owners));
    EMIT(trampolines, "\x80\xb8"); // cmp byte [rax + ...], 0
    emit_u32(trampolines, BOARD_READY_OFFSET);
    EMIT(trampolines, "\x00\x74"); // je
    emit_short_distance(trampolines, general_way);
    EMIT(trampolines, "\x64\x48\x8b\x04\x25\x00\x00\x00\x00" // mov rax, fs:[0]
                      "\x48\xf7\xd0"                         // not rax
                      "\x69\xc8");                           // imul ecx, eax
    emit_u32(trampolines, OWNER_HASH);
    EMIT(trampolines, "\xc1\xe9"); // shr ecx
    buffer_repeat(&trampolines->code, 32 - BOARD_OWNER_BITS, 1);
    EMIT(trampolines, "\xc1\xe1\x04"   // shl ecx, 4
                      "\x48\x03\x0d"); // add rcx, [owners]
    emit_distance(trampolines, trampolines->address + offsetof(struct parameters, owners));
    EMIT(trampolines, "\x48\x3b\x01" // cmp rax, [rcx]
                      "\x75");       // jne
    emit_short_distance(trampolines, general_way);
    EMIT(trampolines, "\x48\x8b\x41\x08" // mov rax, [rcx + 8]
                      "\x48\xff\x80");   // inc qword [rax + ...]
    emit_u32(trampolines, counter * (uint32_t)sizeof(uint64_t));
}

// Returns where it is entered.
static uint64_t emit_counting(struct trampolines *trampolines, uint32_t counter)
{
    bool is_quick = trampolines->owners_address && !trampolines->shape.key_count;
    uint64_t general_way = emit_address(trampolines);
    size_t next_field = trampolines->code.size + 8;
    emit_counting_detour(trampolines, 0);
    if (is_quick)
        emit_general_way(trampolines, counter, general_way);
    buffer_repeat(&trampolines->code, '\xcc', -trampolines->code.size % 16);
    uint64_t entry = emit_address(trampolines);
    EMIT(trampolines, SAVE_RAX SAVE_RCX);
    if (is_quick) {
        emit_quick_way(trampolines, counter, general_way);
        emit_store_distance(trampolines->code.data + next_field,
                            trampolines->address + next_field + sizeof(int32_t),
                            emit_address(trampolines));
    } else {
        emit_general_way(trampolines, counter, entry + SAVE_BYTES + GENERAL_WAY_BYTES);
    }
    EMIT(trampolines, RESTORE_RAX RESTORE_RCX);
    return entry;
}

enum entry_state trampolines_add(struct trampolines *trampolines, const struct prologue *prologue,
                                 uint32_t counter, uint8_t patch[PATCH_BYTES])
{
    size_t size = trampolines->code.size;
    size_t detour_count = arrlenu(trampolines->detours);
    uint64_t entry = emit_counting(trampolines, counter);
    enum entry_state state = emit_moved(trampolines, prologue, 0, PATCH_BYTES);
    patch[0] = 0xe9;
    if (!emit_store_distance(patch + 1, prologue->address + prologue->bias + PATCH_BYTES, entry) ||
        trampolines->code.size - size > TRAMPOLINE_MOST_BYTES)
        state = ENTRY_IMMOVABLE;
    if (state != ENTRY_COUNTED) {
        trampolines->code.size = size;
        arrsetlen(trampolines->detours, detour_count);
    }
    return state;
}

// The main stack lies above all others. Taking this word from a stack pointer overflows only from
// `floor` up, and never once a fork has made it 0.
uint64_t trampolines_main_word(uint64_t floor)
{
    return floor + (UINT64_C(1) << 63);
}

static uint64_t counter_address(const struct trampolines *trampolines, size_t lane,
                                uint32_t counter)
{
    return trampolines->board_address + board_counter_offset(trampolines->shape, lane, counter);
}

void trampolines_add_shortcut(struct trampolines *trampolines, const struct prologue *prologue,
                              uint32_t counter, uint8_t patch[PATCH_BYTES])
{
    enum { LINE_BYTES = 64, USUAL_BYTES = 32 };
    uint64_t origin = prologue->address + prologue->bias + PATCH_BYTES;
    int32_t distance;
    memcpy(&distance, patch + 1, sizeof distance);
    size_t to_line = -trampolines->code.size % LINE_BYTES;
    buffer_repeat(&trampolines->code, '\xcc', to_line < USUAL_BYTES ? to_line : 0);
    uint64_t entry = emit_address(trampolines);
    emit_counting_detour(trampolines, 0);
    EMIT(trampolines, "\x48\x3b\x25"); // cmp rsp
    bool is_near = emit_distance(trampolines, trampolines->owners_address + BOARD_MAIN_OFFSET);
    EMIT(trampolines, "\x0f\x81"); // jno
    emit_distance(trampolines, origin + (uint64_t)distance);
    EMIT(trampolines, "\x48\xff\x05"); // inc qword
    is_near &= emit_distance(trampolines, counter_address(trampolines, BOARD_MAIN_LANE, counter));
    uint8_t field[sizeof distance];
    if (emit_moved(trampolines, prologue, 0, PATCH_BYTES) == ENTRY_COUNTED && is_near &&
        emit_store_distance(field, origin, entry))
        memcpy(patch + 1, field, sizeof field);
}

static void emit_load_rax(struct trampolines *trampolines, uint64_t value)
{
    EMIT(trampolines, "\x48\xb8");
    buffer_append(&trampolines->code, &value, sizeof value);
}

// All else may be out of reach, so a thread that misses the quick way counts in lane 0.
bool trampolines_add_switch(struct trampolines *trampolines, const struct prologue *prologue,
                            uint64_t offset, uint32_t counter)
{
    struct buffer *code = &trampolines->code;
    uint64_t original = prologue->address + offset;
    emit_counting_detour(trampolines, original);
    buffer_append(code, &trampolines->owners_address, SWITCH_PREFACE_BYTES);
    EMIT(trampolines, SAVE_RAX);
    emit_load_rax(trampolines, trampolines->owners_address + BOARD_MAIN_OFFSET);
    EMIT(trampolines, "\x48\x3b\x20" // cmp rsp, [rax]
                      "\x71\x00");   // jno, to the other threads' way
    size_t jump_end = code->size;
    emit_load_rax(trampolines, counter_address(trampolines, BOARD_MAIN_LANE, counter));
    EMIT(trampolines, "\x48\xff\x00" RESTORE_RAX); // inc qword [rax]
    if (emit_moved(trampolines, prologue, offset, offset + 1) != ENTRY_COUNTED)
        return false;

    emit_counting_detour(trampolines, original);
    uint64_t slow_way = emit_address(trampolines);
    emit_load_rax(trampolines, counter_address(trampolines, 0, counter));
    EMIT(trampolines, "\xf0\x48\xff\x00" // lock inc qword [rax]
                      "\xeb\x00");       // jmp, past the quick way
    size_t quick_way = code->size;
    code->data[jump_end - 1] = (uint8_t)(quick_way - jump_end);
    EMIT(trampolines, SAVE_RCX);
    emit_quick_way(trampolines, counter, slow_way);
    code->data[quick_way - 1] = (uint8_t)(code->size - quick_way);
    EMIT(trampolines, RESTORE_RAX RESTORE_RCX);
    return emit_moved(trampolines, prologue, offset, offset + 1) == ENTRY_COUNTED;
}
