#include "binary/x86_64/decode.h"

#include <elf.h>

static enum instruction_flow flow_of(const ZydisDecodedInstruction *zydis)
{
    switch (zydis->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return FLOW_JUMP;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    default:
        return zydis->mnemonic == ZYDIS_MNEMONIC_UD2 || zydis->mnemonic == ZYDIS_MNEMONIC_HLT ||
                       zydis->mnemonic == ZYDIS_MNEMONIC_INT3
                   ? FLOW_TRAP
                   : FLOW_NEXT;
    }
}

bool decode_x86(struct bytes code, uint64_t address, unsigned word_size, struct decoded *decoded)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(
        &decoder, word_size == 8 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
        word_size == 8 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    const ZydisDecodedInstruction *zydis = &decoded->zydis;
    if (!code.size || !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size,
                                                           &decoded->zydis, decoded->operands)))
        return false;
    decoded->summary = (struct instruction){
        .size = zydis->length,
        .flow = flow_of(zydis),
        .is_padding = zydis->mnemonic == ZYDIS_MNEMONIC_NOP,
    };
    for (size_t i = 0; i < zydis->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        bool is_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
        bool is_thread_local = is_memory && (operand->mem.segment == ZYDIS_REGISTER_FS ||
                                             operand->mem.segment == ZYDIS_REGISTER_GS);
        ZyanU64 absolute;
        if (!is_thread_local &&
            ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(zydis, operand, address, &absolute)))
            *(is_memory ? &decoded->summary.memory : &decoded->summary.target) = absolute;
    }
    return true;
}

bool instruction_knows_machine(uint16_t machine)
{
    return machine == EM_X86_64 || machine == EM_386;
}

bool instruction_decode(struct bytes code, uint64_t address, unsigned word_size,
                        struct instruction *instruction)
{
    if (word_size == 8 && decode_common_x86_64(code, address, instruction))
        return true;
    struct decoded decoded;
    if (!decode_x86(code, address, word_size, &decoded))
        return false;
    *instruction = decoded.summary;
    return true;
}
