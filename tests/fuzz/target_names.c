// Names and other text from the profiled program, through all that reads, shortens or escapes them.
// What follows a NUL is typed by the user to find the name.
#include "base/markup.h"
#include "base/openmp_name.h"
#include "base/suggest.h"
#include "base/symbol_text.h"
#include "base/text.h"
#include "base/words.h"
#include "capture/marks/signature.h"
#include "fuzz.h"
#include "query/stable_name.h"
#include "symbolize/java_names.h"
#include "symbolize/python_definitions.h"
#include "symbolize/script_names.h"

static void read_symbol(const char *name)
{
    static char *(*const rewriters[])(const char *) = {symbol_make_readable, stable_function_name,
                                                       stable_module_name, signature_shorten,
                                                       script_path};
    for (size_t i = 0; i < COUNT_OF(rewriters); i++)
        free(rewriters[i](name));
    CLEANUP(demangled_deinit) struct demangled native = demangle(name), java = java_name_read(name);
    CLEANUP(script_name_deinit) struct script_name script = script_name_read(name);
    fuzz_check(native.name && (java.name || !java.signature) && (script.name || !script.file));
    fuzz_check(stable_name_size(name) <= strlen(name));
    fuzz_check(symbol_size_without_parameters(name) <= strlen(name));
    AUTO_FREE char *copy = memory_copy_string(name);
    symbol_drop_clone_suffixes(copy);
    openmp_is_unnumbered(copy);
    openmp_cut_label(copy);
}

static void show(const char *name, const char *typed, size_t width)
{
    static void (*const escapers[])(struct buffer *, const char *) = {
        text_append_printable, text_append_json, markup_append_text};
    static void (*const fitters[])(struct buffer *, const char *, size_t) = {
        symbol_append_fitted, symbol_append_short, text_append_fitted, text_append_clipped};
    AUTO_BUFFER struct buffer shown = {0}, out = {0};
    for (size_t i = 0; i < COUNT_OF(escapers); i++, out.size = 0) {
        escapers[i](&out, name);
        fuzz_check(text_is_utf8(buffer_text(&out)) && !strpbrk(buffer_text(&out), "\033\n\r"));
        fuzz_check(escapers[i] == text_append_printable || !strstr(buffer_text(&out), "</"));
    }
    text_append_printable(&shown, name);
    const char *printable = buffer_text(&shown);
    for (size_t i = 0; i < COUNT_OF(fitters); i++, out.size = 0) {
        fitters[i](&out, printable, width);
        fuzz_check(text_is_utf8(buffer_text(&out)) && text_width(buffer_text(&out)) <= width);
    }
    text_append_wrapped(&out, printable, 2, 4, width);
    text_append_csv(&out, name);
    text_append_shell_word(&out, name);
    symbol_append_folded(&out, name);
    free(symbol_fold_towards(name, width));
    symbol_holds(name, typed);
    symbol_fits_pattern(name, typed);
    symbol_is_short_for(name, typed);
    symbol_is_short_for_end(name, typed);
    suggestion_offer(&(struct suggestion){typed}, name);
}

// A python_definition_handler.
static void check_definition(UNUSED void *context, const char *name, uint32_t line)
{
    fuzz_check(!strchr(name, '\n') && line);
}

static void run(struct bytes input)
{
    AUTO_FREE char *name =
        memory_copy_text(input.data, strnlen((const char *)input.data, input.size));
    struct bytes rest = bytes_slice(input, strlen(name) + 1, input.size);
    AUTO_FREE char *typed = memory_copy_text(rest.data, rest.size);
    read_symbol(name);
    show(name, typed, 1 + input.size * 7 % 60);
    python_list_definitions(input, check_definition, NULL);
    python_measure_definition(input);
    CLEANUP(array_free_strings) char **words = NULL;
    words_split(name, &words);
}

static void make_seeds(void)
{
    static const char *const seeds[][2] = {
        {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >::at(int) "
         "const",
         "std::string::at"},
        {"std::map<int, A, std::less<int>, std::allocator<std::pair<int const, A> > "
         ">::operator<<[abi:x]",
         "std::map<…>::op..."},
        {"virtual void (anonymous namespace)::A<T>::f(int) [with T = int]", "A::f"},
        {"_ZN1a1fIiEEvT_.isra.0.cold@@V1", "f"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "<a as b>::{{closure}}"},
        {"_RNvCs1234_7mycrate3foo", "é漢\xff"},
        {"main._omp_fn.2", ".omp_outlined..3"},
        {"Ldemo/A$$Lambda$1.0x08;.<init>([[DLa/B;)V", ""},
        {"JS:*f file:///a%20b.js:8:13", ""},
        {"py::A.f.<locals>.g:/a.py", ""},
        {"libssl-1.1.so.3", ""},
        {"@x\nclass A(B):\n  async def f(a=(1,\n2)): # c\n    '''d\n'''\n\tx = f\"{a!r}\" \\\n  + "
         "1\n",
         ""},
        {"=a 'b c' \"d\\\"\" `e f`\t\033[0m", ""},
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        AUTO_BUFFER struct buffer seed = {0};
        buffer_append(&seed, seeds[i][0], strlen(seeds[i][0]) + 1);
        buffer_append_string(&seed, seeds[i][1]);
        fuzz_add_seed(buffer_bytes(&seed));
    }
}

static const char *const words[] = {"operator", "std::", "::", "{lambda(", " [clone .part.1]",
                                    ".llvm.",   "->",    "…",  "def ",     "\"\"\"",
                                    NULL};

const struct fuzz_target fuzz_names = {run, make_seeds, words, 2048, .seeded_mutations = 1000};
