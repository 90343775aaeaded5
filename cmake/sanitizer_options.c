// Linked into every sanitized program, as the environment does not reach all of them.

const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    // Undefined behaviour ends in an illegal instruction, and this prints its stack. With 2, not
    // even cmocka can take the signal over.
    return "handle_sigill=2";
}
