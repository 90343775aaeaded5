#include "binary/x86_64/operation_kinds.h"

#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"

// Each word is the start of a mnemonic without AVX's "v", or all of it if it ends in a full stop.
// The first row that has one holds.
static const struct {
    const char *words;
    struct operation_class class;
} rows[] = {
    {"nop endbr zeroupper", {OPERATION_NOTHING}},
    {"pause", {OPERATION_PAUSE, 40}},
    {"mfence lfence sfence", {OPERATION_FENCE, 30}},
    {"prefetch", {OPERATION_PREFETCH}},
    {"lea.", {OPERATION_ADDRESS, 1}},
    {"push pop. popf leave", {OPERATION_STACK, 1}},
    {"xchg cmpxchg xadd", {OPERATION_EXCHANGE, 2}},
    {"movmsk pmovmsk ptest test comis ucomis cmp pcmp bt. fcom fucom kortest ktest",
     {OPERATION_COMPARE, 1, 3}},
    {"movhl movlh movhp movlp movddup movshdup movsldup shuf pshuf unpck punpck pack perm insert "
     "pinsr extract pextr broadcast pbroadcast palign align pslldq psrldq",
     {OPERATION_SHUFFLE, 2}},
    {"cvt pmovsx pmovzx round rndscale fild fist", {OPERATION_CONVERT, 4}},
    {"gather pgather scatter pscatter", {OPERATION_MOVE, 15}},
    {"mov lddqu maskmov pmaskmov kmov cdqe. cwde. fld. fst. fstp.", {OPERATION_MOVE}},
    {"add adc inc. padd hadd phadd fadd fiadd", {OPERATION_ADD, 1, 4}},
    {"sub sbb dec. psub hsub phsub fsub fisub", {OPERATION_SUBTRACT, 1, 4}},
    {"neg fchs", {OPERATION_NEGATE, 1}},
    {"fmadd fmsub fnmadd fnmsub pmadd pdp dpp", {OPERATION_MULTIPLY_ADD, 4}},
    {"mul imul pmul fmul fimul", {OPERATION_MULTIPLY, 3, 4}},
    {"div idiv fdiv fidiv", {OPERATION_DIVIDE, 18, 13}},
    {"sqrt fsqrt", {OPERATION_SQUARE_ROOT, 18}},
    {"min max pmin pmax", {OPERATION_MINIMUM_MAXIMUM, 1, 3}},
    {"shl. shlx sal. psll", {OPERATION_SHIFT_LEFT, 1}},
    {"shr. shrx sar. sarx psrl psra", {OPERATION_SHIFT_RIGHT, 1}},
    {"andn pandn or xor por pxor not rol ror prol pror shld shrd bswap bts btr btc bls bzhi bextr "
     "pternlog fabs cdq. cqo.",
     {OPERATION_LOGIC, 1}},
    {"popcnt lzcnt tzcnt bsf bsr pdep pext.", {OPERATION_LOGIC, 3}},
    {"and pand", {OPERATION_AND, 1}},
    {"cmov fcmov set blend pblend", {OPERATION_SELECT, 1}},
    {"", {OPERATION_OTHER, 3}},
};

static bool has_word_for(const char *words, const char *mnemonic)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        bool is_whole = words[size - 1] == '.';
        if (strncmp(words, mnemonic, size - is_whole) == 0 && (!is_whole || !mnemonic[size - 1]))
            return true;
    }
    return false;
}

struct operation_class operation_classify(const ZydisDecodedInstruction *zydis)
{
    // Two of these share their mnemonics with instructions on doubles.
    if (zydis->meta.category == ZYDIS_CATEGORY_STRINGOP)
        return (struct operation_class){OPERATION_STRING, 30};
    static _Atomic uint8_t known[ZYDIS_MNEMONIC_MAX_VALUE + 1]; // 1 + the row
    size_t row = atomic_load_explicit(&known[zydis->mnemonic], memory_order_relaxed);
    if (!row) {
        const char *mnemonic = ZydisMnemonicGetString(zydis->mnemonic);
        mnemonic += *mnemonic == 'v';
        for (row = 1; row < COUNT_OF(rows) && !has_word_for(rows[row - 1].words, mnemonic);)
            row++;
        atomic_store_explicit(&known[zydis->mnemonic], (uint8_t)row, memory_order_relaxed);
    }
    return rows[row - 1].class;
}
