#include "base/version.h"

const char dogfish_version[] = DOGFISH_VERSION;
