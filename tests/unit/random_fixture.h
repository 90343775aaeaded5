// A random profile of each kind, for the tests that fold or merge several.
#pragma once

#include "zone_fixture.h"

typedef void part_maker(struct fixture *fixture, uint64_t seed);

part_maker make_samples, make_counted, make_trace, make_heap, make_zones;
