// A small recording of each kind, for the queries to run on.
#pragma once

// In the order of the letters from `a` on.
enum { QUERY_FILE_COUNT = 8 };

// The path of the one that a letter, or any other byte, stands for. All are written at the first
// call, and last as long as the process.
const char *query_file(char letter);
