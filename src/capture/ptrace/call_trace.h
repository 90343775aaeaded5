// Lists a thread's system calls as its program knows them: one that the mender has made again, or
// completed, is one call. Only the thread's tracer may call.
#pragma once

#include "capture/ptrace/call_site.h"
#include "capture/ptrace/ptracer.h"

// These two queue an event.
void call_trace_begin(struct ptracer *tracer, struct traced_thread *thread,
                      const struct call_site *site);
void call_trace_end(struct ptracer *tracer, struct traced_thread *thread,
                    const struct call_site *site);
