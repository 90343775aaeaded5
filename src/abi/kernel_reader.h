// What the recorder shares with bpf/kernel_reader.bpf.c and bpf/kernel_namer.bpf.c.
#pragma once

enum { KERNEL_READER_MAX_BYTES = 4096 };  // for each run of the program
enum { KERNEL_DESCRIPTION_BYTES = 1024 }; // a name has at most 512
