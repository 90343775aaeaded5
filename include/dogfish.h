/* What a program can tell dogfish, from C or C++, with nothing to link. Any thread may use these.
 *
 * Zones, frames and counters are recorded under every preset. Their names must be constant strings;
 * places with the same name count as one.
 *
 *     DOGFISH_ZONE("physics");                   from here to the end of the scope
 *     DOGFISH_FUNCTION();                        the same, named after the function
 *     DOGFISH_BEGIN("load"); DOGFISH_END("load");  across scopes, on one thread
 *     DOGFISH_FRAME();                           one frame ends, and the next begins
 *     DOGFISH_COUNTER("particles", count);       a number to plot
 *     DOGFISH_START(); DOGFISH_STOP();           resume and pause the recording
 *
 * An allocator of your own reports its blocks, and `dogfish record --preset malloc` then shows each
 * pool as a heap of its own. A pool is known by the text of its name, of up to 63 bytes.
 *
 *     DOGFISH_ALLOC("particles", block, size);   after it has handed out a block
 *     DOGFISH_FREE("particles", block);          before it takes one back
 *     DOGFISH_FREE_ALL("particles");             before it takes back all, as an arena does
 *
 * Without dogfish each costs a load or two and a branch. None changes errno. With
 * -DDOGFISH_DISABLE, or on another system, they are no code at all, and their arguments are not
 * evaluated.
 *
 * This file is part of dogfish, under the MIT licence.
 */
#ifndef DOGFISH_H
#define DOGFISH_H

#if defined(DOGFISH_DISABLE) || !defined(__linux__) || !defined(__GNUC__) || !defined(__x86_64__)

#define DOGFISH_ZONE(name) ((void)sizeof(name))
#define DOGFISH_FUNCTION() ((void)0)
#define DOGFISH_BEGIN(name) ((void)sizeof(name))
#define DOGFISH_END(name) ((void)sizeof(name))
#define DOGFISH_FRAME() ((void)0)
#define DOGFISH_COUNTER(name, value) ((void)(sizeof(name) + sizeof((value) + 0)))
#define DOGFISH_START() ((void)0)
#define DOGFISH_STOP() ((void)0)
#define DOGFISH_ALLOC(pool, block, size) ((void)sizeof(!(pool) + !(block) + !(size)))
#define DOGFISH_FREE(pool, block) ((void)sizeof(!(pool) + !(block)))
#define DOGFISH_FREE_ALL(pool) ((void)sizeof(!(pool)))

#else

/* A program's own choice of warnings is not for this code. */
#pragma GCC system_header

#define DOGFISH_ZONE(name) DOGFISH_SCOPE_(DOGFISH_KIND_ZONE_, name, __COUNTER__)
#ifdef __cplusplus
#define DOGFISH_FUNCTION() DOGFISH_SCOPE_(DOGFISH_KIND_SIGNATURE_, __PRETTY_FUNCTION__, __COUNTER__)
#else
#define DOGFISH_FUNCTION() DOGFISH_ZONE(__func__)
#endif
#define DOGFISH_BEGIN(name) DOGFISH_MARK_(DOGFISH_KIND_ZONE_, name, 0, 0)
#define DOGFISH_END(name) DOGFISH_MARK_(DOGFISH_KIND_ZONE_, name, 1, 0)
#define DOGFISH_FRAME() DOGFISH_MARK_(DOGFISH_KIND_FRAME_, "frame", 0, 0)
#define DOGFISH_COUNTER(name, value) DOGFISH_MARK_(DOGFISH_KIND_COUNTER_, name, 0, (double)(value))
#define DOGFISH_START() dogfish_request_(DOGFISH_REQUEST_START_)
#define DOGFISH_STOP() dogfish_request_(DOGFISH_REQUEST_STOP_)
#define DOGFISH_ALLOC(pool, block, size) DOGFISH_REPORT_(DOGFISH_ALLOC_, pool, block, size)
#define DOGFISH_FREE(pool, block) DOGFISH_REPORT_(DOGFISH_FREE_, pool, block, 0)
#define DOGFISH_FREE_ALL(pool) DOGFISH_REPORT_(DOGFISH_FREE_ALL_, pool, NULL, 0)

/* The rest is no part of the interface, but programs that were built with it must keep working. */

#include "dogfish/marks.h"
#include "dogfish/pools.h"

#endif
#endif
