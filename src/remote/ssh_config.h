// The hosts that ssh's config files name. Any thread may call.
#pragma once

// An array of strings, in the order of the files, with each once and no pattern. Only `Host` and
// `Include` are read: what a name means is left to ssh.
char **ssh_config_hosts(void);
// The same for a user's home, or NULL for none, and the machine's folder, which is /etc/ssh.
char **ssh_config_hosts_in(const char *home, const char *machine);
