// C++'s `operator new` and `operator delete` call malloc and free, and so end the stacks that a
// malloc trace records. Only names tell them from the program's code, as they may be linked into
// it.
#pragma once

#include "model/profile.h"

// Takes them off the stacks of all origins, so that self cost lands on the line that wrote `new`,
// and gives their allocations the kind ORIGIN_NEW. All frames must have names.
void operator_new_strip(struct profile *profile);
