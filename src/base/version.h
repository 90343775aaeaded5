// The release of dogfish, as in "1.2.3". It is set in the top CMakeLists.txt.
#pragma once

extern const char dogfish_version[];
