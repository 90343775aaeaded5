# Completion of dogfish for fish. `dogfish --complete` has the answers.

function __dogfish_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex -- '^~/' "$HOME/" $words[1])
    type --query -- $program; or return
    set -l answer ($program --complete $words[2..] "$current" 2>/dev/null)
    set -l head (string split --max 1 -- ' ' "$answer[1]")

    if test "$head[1]" = command
        complete --do-complete (string join -- ' ' (string escape -- $words[(math $head[2] + 1)..]) "$current")
        return
    end

    set -l rest (string sub --start (math (string length -- "$head[2]") + 1) -- "$current")
    set -l found $answer[2..]
    switch "$head[1]"
        case files
            # Beside named choices, files are for those who begin a path.
            set --query found[1]; or set found (__fish_complete_path "$rest")
        case folders
            set found (__fish_complete_directories "$rest")
        case pids
            set found (__fish_complete_pids)
        case users
            set found (__fish_complete_users)
        case hosts
            set found (__fish_print_hostnames)
    end
    string join -- \n "$head[2]"$found
end

complete --command dogfish --no-files --arguments '(__dogfish_complete)'
