// The values of the options that several commands share.
#pragma once

#include "base/option.h"
#include "cli/choices.h"

// Appends them to an array. False for an option whose values are not known here.
bool complete_values_list(const struct option_row *row, struct choice **choices);
