// Each way of locking a machine down gets its own cause and command.
#include "unit.h"

#include <errno.h>
#include <linux/capability.h>

#include "capture/lockdown.h"

#define CAPABILITY(name) (UINT64_C(1) << CAP_##name)

static const struct lockdown_subject command = {"the command", .is_launched = true};
static const struct lockdown_subject running = {"process 7"};

TEST(perf_events_are_explained)
{
    static const struct {
        struct lockdown lockdown;
        int number;
        const char *part;
    } cases[] = {
        {{3}, EACCES, "`sudo sysctl kernel.perf_event_paranoid=2`, or run dogfish with sudo."},
        {{4, .capabilities = CAPABILITY(PERFMON)}, EACCES, "perf_event_paranoid is 4"},
        {{3, .capabilities = UINT64_MAX, .has_user_namespace = true}, EACCES, "paranoid is 3"},
        {{4, .container = CONTAINER_DOCKER, .has_filter = true}, EACCES, "=2` on the host."},
        {{4, .container = CONTAINER_DOCKER, .has_filter = true},
         EPERM,
         "on the host. And: Start the container with `docker run --cap-add PERFMON`"},
        {{3, .capabilities = CAPABILITY(SYS_ADMIN), .has_filter = true}, EPERM, "seccomp filter"},
        {{2, .has_filter = true}, EPERM, "`SystemCallFilter=@debug`"},
        {{2, .capabilities = CAPABILITY(PERFMON), CONTAINER_DOCKER, .has_filter = true},
         EPERM,
         "`docker run --security-opt seccomp=unconfined`"},
        {{2, .container = CONTAINER_PODMAN, .has_filter = true},
         ENOSYS,
         "`podman run --security-opt seccomp=unconfined`"},
        {{2, .container = CONTAINER_KUBERNETES, .has_filter = true},
         EPERM,
         "`securityContext: {seccompProfile: {type: Unconfined}}`"},
        {{2}, ENOSYS, "CONFIG_PERF_EVENTS"},
        {{2}, EACCES, "SELinux"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(lockdown_explain_perf(&cases[i].lockdown, cases[i].number), cases[i].part);
}

TEST(yama_allows_what_its_scope_does)
{
    for (long scope = 0; scope <= 3; scope++) {
        for (int case_number = 0; case_number < 4; case_number++) {
            bool launches = case_number & 1, is_capable = case_number & 2;
            struct lockdown lockdown = {2, scope, is_capable ? CAPABILITY(SYS_PTRACE) : 0};
            struct error *error = lockdown_check_yama(&lockdown, launches ? &command : &running);
            bool is_allowed = scope == 0 || (scope == 1 && launches) || (scope < 3 && is_capable);
            assert_int_equal(!error, is_allowed);
            error_free(error);
        }
    }
}

TEST(ptrace_is_explained)
{
    static const struct lockdown_subject foreign = {"process 7", .is_foreign = true};
    static const struct lockdown_subject held = {"process 7", .holder = "gdb (pid 5)"};
    static const struct {
        struct lockdown lockdown;
        const struct lockdown_subject *subject;
        const char *part;
    } cases[] = {
        {{2, 1}, &running, "`sudo sysctl kernel.yama.ptrace_scope=0`, or have dogfish start"},
        {{2, 2}, &running, "`sudo sysctl kernel.yama.ptrace_scope=0`."},
        {{2, 2}, &command, "`sudo sysctl kernel.yama.ptrace_scope=1`."},
        {{2, 3}, &command, "`kernel.yama.ptrace_scope = 1` in /etc/sysctl.d, and restart"},
        {{2, 1, .container = CONTAINER_DOCKER, .is_root = true},
         &running,
         "`docker run --cap-add SYS_PTRACE`"},
        {{2, 1}, &foreign, "another user"},
        {{2, .is_root = true}, &foreign, "`CapabilityBoundingSet=CAP_SYS_PTRACE`"},
        {{2, 1}, &held, "already traced by gdb (pid 5)"},
        {{2, 1, .has_filter = true}, &command, "seccomp filter"},
        {{2}, &command, "AppArmor"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(lockdown_explain_ptrace(&cases[i].lockdown, cases[i].subject, EPERM),
                     cases[i].part);
}

TEST(missing_capabilities_of_bpf_are_named)
{
    static const struct {
        struct lockdown lockdown;
        const char *part;
    } cases[] = {
        {{2}, "sudo"},
        {{2, .capabilities = CAPABILITY(BPF), .is_root = true}, "=CAP_PERFMON CAP_BPF`"},
        {{2, .container = CONTAINER_DOCKER},
         "`docker run --cap-add PERFMON --cap-add BPF --user root`"},
        {{2, .container = CONTAINER_KUBERNETES, .is_root = true},
         "`securityContext: {capabilities: {add: [PERFMON, BPF]}}`"},
        {{2, .capabilities = UINT64_MAX, .is_root = true, .has_user_namespace = true}, "the host"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *remedy = lockdown_advise_on_bpf(&cases[i].lockdown);
        assert_contains(remedy, cases[i].part);
    }
    assert_null(lockdown_advise_on_bpf(&(struct lockdown){2, 0, CAPABILITY(SYS_ADMIN)}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perf_events_are_explained),
        cmocka_unit_test(yama_allows_what_its_scope_does),
        cmocka_unit_test(ptrace_is_explained),
        cmocka_unit_test(missing_capabilities_of_bpf_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
