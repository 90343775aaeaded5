#include "cli/run_input.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"

struct run_input run_input_find(void)
{
    struct stat status = {0};
    fstat(STDIN_FILENO, &status);
    if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
        return (struct run_input){INPUT_FILE, lseek(STDIN_FILENO, 0, SEEK_CUR)};
    bool is_stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    return (struct run_input){is_stream ? INPUT_STREAM : INPUT_SHARED};
}

void run_input_renew(struct run_input *input)
{
    if (input->kind == INPUT_FILE)
        lseek(STDIN_FILENO, input->offset, SEEK_SET);
    int waiting_bytes = 0;
    if (input->kind != INPUT_STREAM || input->is_told ||
        ioctl(STDIN_FILENO, FIONREAD, &waiting_bytes) != 0 || !waiting_bytes)
        return;
    input->is_told = true;
    render_paragraph("Standard input is a pipe, which can be read only once, so every run gets "
                     "/dev/null. Give a file with `< FILE`, and each run reads all of it.",
                     0, 0, console_terminal(stderr), stderr);
}
