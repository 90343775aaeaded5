#include "binary/operation.h"

#include <string.h>

#include "base/memory.h"
#include "binary/x86_64/operation_kinds.h"

enum { RAX = REGISTER_FIRST_GENERAL, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11 };
enum { ATOMIC_LATENCY = 18 };

const register_id register_stack_pointer = RSP;
const register_id register_frame_pointer = RBP;
const register_id register_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};

// Of the System V ABI.
const register_set registers_of_results =
    REGISTER_BIT(RAX) | REGISTER_BIT(RDX) | REGISTER_BIT(REGISTER_FIRST_VECTOR) |
    REGISTER_BIT(REGISTER_FIRST_VECTOR + 1) | REGISTER_BIT(REGISTER_FLAGS) |
    REGISTER_BIT(REGISTER_OTHER);
static const register_set first_arguments =
    REGISTER_BIT(RDI) | REGISTER_BIT(RSI) | REGISTER_BIT(RDX) |
    REGISTER_BIT(REGISTER_FIRST_VECTOR) | REGISTER_BIT(REGISTER_FIRST_VECTOR + 1);
static const register_set changed_by_calls =
    REGISTER_BIT(RAX) | REGISTER_BIT(RCX) | REGISTER_BIT(RDX) | REGISTER_BIT(RSI) |
    REGISTER_BIT(RDI) | REGISTER_BIT(R8) | REGISTER_BIT(R9) | REGISTER_BIT(R10) |
    REGISTER_BIT(R11) | (REGISTER_BIT(REGISTER_COUNT) - REGISTER_BIT(REGISTER_FIRST_VECTOR));

static register_id register_of(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
        return name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15
                   ? (register_id)(RAX + name - ZYDIS_REGISTER_RAX)
                   : REGISTER_OTHER;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return (register_id)(REGISTER_FIRST_VECTOR + ZydisRegisterGetId(name));
    case ZYDIS_REGCLASS_MASK:
        return (register_id)(REGISTER_FIRST_MASK + ZydisRegisterGetId(name));
    case ZYDIS_REGCLASS_FLAGS:
        return REGISTER_FLAGS;
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX:
        return REGISTER_OTHER;
    default:
        return REGISTER_NONE;
    }
}

static struct element element_of(const ZydisDecodedOperand *operand)
{
    bool is_float = operand->element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
                    operand->element_type <= ZYDIS_ELEMENT_TYPE_FLOAT80;
    return (struct element){is_float, (uint8_t)MINIMUM(operand->element_size / 8, UINT8_MAX)};
}

static struct access access_of(const struct decoded *decoded, const ZydisDecodedOperand *operand,
                               enum operation_kind kind)
{
    bool is_touched = kind != OPERATION_ADDRESS && kind != OPERATION_PREFETCH;
    bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
    return (struct access){
        .reads = is_touched && operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .writes = is_touched && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_thread_local =
            operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS,
        .base = register_of(operand->mem.base),
        .index = register_of(operand->mem.index),
        .scale = operand->mem.scale,
        .size = operand->size / 8,
        .displacement = is_relative ? (int64_t)decoded->summary.memory : operand->mem.disp.value,
    };
}

// REGISTER_NONE for one that carries no data of the program's.
static register_id name_operand(const struct decoded *decoded, const ZydisDecodedOperand *operand,
                                struct operation *operation)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        bool is_no_mask = operand->encoding == ZYDIS_OPERAND_ENCODING_MASK &&
                          operand->reg.value == ZYDIS_REGISTER_K0;
        return is_no_mask ? REGISTER_NONE : register_of(operand->reg.value);
    }
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !operand->imm.is_relative) {
        operation->immediate = operand->imm.value.s;
        return OPERAND_IMMEDIATE;
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operation->kind == OPERATION_STACK ||
        operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return REGISTER_NONE;
    operation->access = access_of(decoded, operand, operation->kind);
    return operation_touches_memory(operation) ? OPERAND_MEMORY : REGISTER_NONE;
}

// A scalar instruction that takes one value still names a register for the upper lanes.
static bool only_lends_lanes(const struct decoded *decoded, const struct operation *operation,
                             size_t index)
{
    bool takes_one = operation->kind == OPERATION_CONVERT || operation->kind == OPERATION_MOVE ||
                     operation->kind == OPERATION_SQUARE_ROOT;
    const ZydisDecodedOperand *operand = &decoded->operands[index];
    return takes_one && index + 1 < decoded->zydis.operand_count_visible &&
           decoded->operands[index + 1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           register_is_vector(register_of(operand->reg.value));
}

static void add_source(struct operation *operation, register_id source)
{
    if (operation->source_count < OPERATION_MAX_SOURCES)
        operation->sources[operation->source_count++] = source;
}

static void add_operand(const struct decoded *decoded, size_t index, struct operation *operation)
{
    const ZydisDecodedOperand *operand = &decoded->operands[index];
    register_id id = name_operand(decoded, operand, operation);
    if (!id)
        return;
    register_set bit = id < REGISTER_COUNT ? REGISTER_BIT(id) : 0;
    bool is_data = id != REGISTER_FLAGS && operand->encoding != ZYDIS_OPERAND_ENCODING_MASK;
    bool keeps_old =
        operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE && operation->kind == OPERATION_SELECT;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        operation->writes |= bit;
        if (!operation->destination && is_data) {
            operation->destination = id;
            operation->element = element_of(operand);
        }
    }
    if ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ || keeps_old) &&
        !only_lends_lanes(decoded, operation, index)) {
        operation->reads |= bit;
        if (is_data)
            add_source(operation, id);
        if (is_data && id != OPERAND_IMMEDIATE)
            operation->source_element = element_of(operand);
    }
}

static uint8_t vector_size_of(const struct decoded *decoded)
{
    const char *mnemonic = ZydisMnemonicGetString(decoded->zydis.mnemonic);
    const char *end = mnemonic + strlen(mnemonic) - 2;
    unsigned bits = 0;
    for (size_t i = 0; i < decoded->zydis.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            register_is_vector(register_of(operand->reg.value)))
            bits = MAXIMUM(bits,
                           ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value));
    }
    mnemonic += *mnemonic == 'v';
    bool is_packed = *mnemonic == 'p' || *mnemonic == 'b'; // pminsd, broadcastss
    bool is_scalar = !strcmp(end, "ss") || !strcmp(end, "sd") || !strcmp(end, "si") ||
                     !strcmp(mnemonic, "movd") || !strcmp(mnemonic, "movq");
    return is_scalar && !is_packed ? 0 : (uint8_t)(bits / 8);
}

static bool clears_itself(const struct decoded *decoded, const struct operation *operation)
{
    bool cancels = (operation->kind == OPERATION_SUBTRACT && !operation->element.is_float &&
                    !(operation->reads & REGISTER_BIT(REGISTER_FLAGS))) ||
                   (operation->kind == OPERATION_LOGIC &&
                    strstr(ZydisMnemonicGetString(decoded->zydis.mnemonic), "xor"));
    return cancels && operation->source_count == 2 &&
           operation->sources[0] == operation->sources[1];
}

// Where the operands, as they are encoded, are not those of the formula.
static void mend_sources(const struct decoded *decoded, struct operation *operation)
{
    ZydisMnemonic mnemonic = decoded->zydis.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
        add_source(operation, OPERAND_IMMEDIATE);
        operation->immediate = 1;
    } else if (mnemonic == ZYDIS_MNEMONIC_DIV || mnemonic == ZYDIS_MNEMONIC_IDIV) {
        operation->sources[1] = operation->sources[0];
        operation->sources[0] = RAX;
        operation->source_count = 2;
    } else if (operation->kind == OPERATION_MULTIPLY_ADD && operation->source_count == 3) {
        const char *name = ZydisMnemonicGetString(mnemonic);
        size_t addend = strstr(name, "132") ? 1 : strstr(name, "213") ? 2 : 0;
        register_id added = operation->sources[addend];
        operation->sources[addend] = operation->sources[2];
        operation->sources[2] = added;
    } else if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
        operation->immediate = mnemonic == ZYDIS_MNEMONIC_PUSH ? -8 : 8;
    } else if (clears_itself(decoded, operation) ||
               (operation->kind == OPERATION_MOVE && operation->sources[0] == OPERAND_IMMEDIATE)) {
        operation->kind = OPERATION_CONSTANT;
        operation->reads = operation->source_count = operation->latency = 0;
    }
}

bool operation_decode(struct bytes code, uint64_t address, struct operation *operation)
{
    struct decoded decoded;
    if (!decode_x86(code, address, sizeof address, &decoded))
        return false;
    struct operation_class class = decoded.summary.flow == FLOW_NEXT
                                       ? operation_classify(&decoded.zydis)
                                       : (struct operation_class){OPERATION_CONTROL, 1};
    *operation = (struct operation){decoded.summary, class.kind};
    if (class.kind == OPERATION_NOTHING)
        return true;
    for (size_t i = 0; i < decoded.zydis.operand_count; i++)
        add_operand(&decoded, i, operation);
    if (!operation->destination)
        operation->element = operation->source_element;
    operation->vector_size = vector_size_of(&decoded);
    operation->is_atomic =
        decoded.zydis.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
        (decoded.zydis.mnemonic == ZYDIS_MNEMONIC_XCHG && operation->access.reads);
    operation->latency = operation->is_atomic                                 ? ATOMIC_LATENCY
                         : operation->element.is_float && class.float_latency ? class.float_latency
                                                                              : class.latency;
    mend_sources(&decoded, operation);
    if (decoded.summary.flow == FLOW_CALL) {
        operation->destination = RAX;
        operation->reads |= first_arguments;
        operation->writes = changed_by_calls;
    }
    return true;
}
