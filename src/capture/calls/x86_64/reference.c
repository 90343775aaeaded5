#include <Zydis/Zydis.h>

#include "capture/calls/architecture.h"

bool reference_decode(struct bytes code, uint64_t address, struct reference *reference)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
    ZydisDecodedInstruction zydis;
    if (!code.size ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size, &zydis)))
        return false;
    uint64_t next = address + zydis.length;
    bool is_direct = zydis.raw.imm[0].is_relative;
    bool names_memory = zydis.raw.disp.size && zydis.raw.modrm.offset && zydis.raw.modrm.mod == 0 &&
                        zydis.raw.modrm.rm == 5;
    *reference = (struct reference){
        .size = zydis.length,
        .is_call = zydis.mnemonic == ZYDIS_MNEMONIC_CALL,
        .is_computed_jump = zydis.mnemonic == ZYDIS_MNEMONIC_JMP && !is_direct && !names_memory,
        .target = is_direct ? next + zydis.raw.imm[0].value.u : 0,
        .memory = names_memory ? next + (uint64_t)zydis.raw.disp.value : 0,
    };
    return true;
}
