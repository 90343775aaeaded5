// Spells a method that is given in the JVM's descriptors as Java does. Any thread may call.
#pragma once

#include "symbolize/demangle.h"

// "Ldemo/Solver;.relax([DI)V" is demo.Solver.relax(double[], int). Another form gives no name.
struct demangled java_name_read(const char *symbol);
