#compdef dogfish
# Completion of dogfish for zsh. `dogfish --complete` has the answers.

local -a answer choices
local kind kept line name

answer=("${(@f)$(${(Q)words[1]/#\~\//$HOME/} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
kind=${answer[1]%% *} kept=${answer[1]#* }

if [[ $kind == command ]]; then
    shift $kept words
    (( CURRENT -= kept ))
    _normal
    return
fi

compset -p ${#kept}
for line in "${(@)answer[2,-1]}"; do
    name=${line%%$'\t'*} line=${line#*$'\t'}
    choices+=("${${name//\\/\\\\}//:/\\:}${line:+:$line}")
done
# Beside named choices, files are for those who begin a path.
_describe value choices && return
case $kind in
    files) _files ;;
    folders) _files -/ ;;
    pids) _pids ;;
    users) _users ;;
    hosts) compset -P '*@'; _hosts ;;
    *) return 1 ;;
esac
