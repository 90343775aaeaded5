// The filters --host and --rank.
#pragma once

#include "model/profile.h"
#include "query/query.h"

// Each appends to an array. Hosts are names between commas, in which `node[01-04,7]` stands for
// several, as in Slurm. Ranks are as in "0,4-7".
struct error *cluster_filter_parse_hosts(const char *text, char ***hosts);
struct error *cluster_filter_parse_ranks(const char *text, struct rank_range **ranks);
// As they are typed, for free().
char *cluster_filter_spell_ranks(const struct rank_range *ranks);
// Marks the hosts that pass, in flags by host, for free() after an error too.
struct error *cluster_filter_choose_hosts(const struct profile *profile, const struct query *query,
                                          bool **hosts);
// Sets the flag of each CPU that passes, as events number them, up to PARSE_MAX_CPU.
struct error *cluster_filter_choose_cpus(const struct profile *profile, const struct query *query,
                                         bool *cpus);
// Clears the flag of each thread that is of another host or rank.
struct error *cluster_filter_narrow(const struct profile *profile, const struct query *query,
                                    bool *threads);
