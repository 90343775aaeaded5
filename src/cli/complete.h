// Completes a command line for the scripts of completions/, which know no option themselves.
//
// The answer's first line is a kind and, after a space, the start of the word that is to stay as it
// is ("--view="). The kind says what the shell adds: `none`, `files`, `folders`, `pids`, `users` or
// `hosts`. Each further line is a candidate for the rest of the word, a tab, and its description.
// Or the line is `command N`: the words from the Nth on, counted from 1, are another command's.
#pragma once

#define COMPLETE_FLAG "--complete"

// `words` are those after `dogfish`, up to the one being typed, which may be empty. Returns the
// exit status.
int complete_words(char **words);
