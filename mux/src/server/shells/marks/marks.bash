# Marks prompts for tau. Only in POSIX mode does a login bash read a file of our choosing, and then it reads no other.
# So this leaves that mode and reads what bash would have.
set +o posix
shopt -u inherit_errexit 2>/dev/null
if [[ -n ${TAU_USER_ENV+set} ]]; then ENV=$TAU_USER_ENV; else unset ENV; fi
[[ -n ${TAU_DEFAULT_HISTFILE-} ]] && HISTFILE=~/.bash_history
__tau_bin=${TAU_BIN-}
unset TAU_USER_ENV TAU_DEFAULT_HISTFILE TAU_BIN

[[ -r /etc/profile ]] && . /etc/profile
if [[ -r ~/.bash_profile ]]; then
    . ~/.bash_profile
elif [[ -r ~/.bash_login ]]; then
    . ~/.bash_login
elif [[ -r ~/.profile ]]; then
    . ~/.profile
fi
[[ -z $__tau_bin ]] || command -v ht >/dev/null || PATH+=:$__tau_bin
unset __tau_bin

# Tells tau the line that is about to run, for after a reboot.
__tau_typed() {
    local line token=${OSC7577_TOKEN-} cwd=$PWD HISTTIMEFORMAT=
    line=$(builtin history 1)
    line=${line#*[0-9][ *] }
    [[ $cwd == *[[:cntrl:]]* ]] && cwd=/ line=
    [[ $line == *[[:cntrl:]]* || ${#line} -gt 4096 ]] && line=
    builtin printf '\e]7578;%s\a' "$token$cwd$token$line"
}

# It runs last before each prompt, since themes rebuild PS1. Other shells cannot read the marks, so none inherits them.
__tau_marks() {
    local status=$?
    if [[ ${PS1-} != *'133;B'* ]]; then
        PS1='\[\e]133;A\a\]'${PS1-}'\[\e]133;B\a\]'
        shopt -q promptvars && PS1='\[\e]133;D;$?\a\]'$PS1
    fi
    [[ ${PS0-} == *'133;C'* ]] || PS0=${PS0-}'\e]133;C\a'
    [[ $PS0 == *__tau_typed* ]] || ! shopt -q promptvars || PS0+='$(__tau_typed)'
    export -n PS0 PS1
    return "$status"
}
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    # Start-up code that is run again may assign to the first element.
    PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]-}
    PROMPT_COMMAND+=(__tau_marks)
else
    PROMPT_COMMAND=${PROMPT_COMMAND-}$'\n__tau_marks'
    export -n PROMPT_COMMAND
fi
