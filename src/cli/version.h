// `dogfish --version`: the release on a line of its own, then what this build reads and has.
#pragma once

void version_write(void);
