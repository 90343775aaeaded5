# Completion of dogfish for bash, with bash-completion. `dogfish --complete` has the answers.
# shellcheck disable=SC2034 # bash-completion's functions share their variables with the caller.

_dogfish() {
    local cur prev words cword program answer kind kept line index
    _init_completion -n =:@ || return
    program=${words[0]/#\~\//$HOME/}
    mapfile -t answer < <("$program" --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
    kind=${answer[0]%% *} kept=${answer[0]#* }

    if [[ $kind == command ]]; then
        # Bash has split the words at = and : too, so the command's place is found by length.
        printf -v line %s "${words[@]:0:kept}"
        for ((index = 0; ${#line} > 0 && index < COMP_CWORD; index++)); do
            line=${line:${#COMP_WORDS[index]}}
        done
        _command_offset "$index"
        return
    fi

    # It replaces only what follows the last of those.
    local breaks=${COMP_WORDBREAKS//[^=:]/} lead=
    [[ -n $breaks ]] && lead=${cur%"${cur##*["$breaks"]}"}
    cur=${cur#"$kept"}
    case $kind in
        # Beside named choices, files are for those who begin a path.
        files) ((${#answer[@]} > 1)) || _filedir ;;
        folders) _filedir -d ;;
        pids) _pids ;;
        users) mapfile -t COMPREPLY < <(compgen -u -- "$cur") ;;
        hosts) _known_hosts_real -a -- "$cur" ;;
    esac
    for line in "${answer[@]:1}"; do
        printf -v line %q "${line%%$'\t'*}"
        COMPREPLY+=("$line")
    done
    for index in "${!COMPREPLY[@]}"; do
        line=$kept${COMPREPLY[index]}
        COMPREPLY[index]=${line#"$lead"}
    done
}

complete -F _dogfish dogfish
