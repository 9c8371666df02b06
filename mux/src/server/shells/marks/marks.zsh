# Marks prompts for tau. zsh reads this as .zshenv, and the rest of its start-up files from the user's own folder.
if (( ${+TAU_USER_ZDOTDIR} )); then ZDOTDIR=$TAU_USER_ZDOTDIR; else unset ZDOTDIR; fi
__tau_bin=${TAU_BIN-}
unset TAU_USER_ZDOTDIR TAU_BIN

__tau_precmd() {
    local code=$?
    [[ -n ${__tau_ran-} ]] && printf '\e]133;D;%d\a' $code
    typeset -g __tau_ran=
    [[ -z ${__tau_bin-} ]] || command -v ht >/dev/null || path+=("$__tau_bin")
    unset __tau_bin
    # Themes rebuild the prompt in their own hooks, so this one stays last.
    precmd_functions=(${precmd_functions[@]:#__tau_precmd} __tau_precmd)
    if [[ -o prompt_percent && $PS1 != *'133;B'* ]]; then
        PS1=$'%{\e]133;A\a%}'$PS1$'%{\e]133;B\a%}'
        typeset -g +x PS1
    fi
}
__tau_preexec() {
    typeset -g __tau_ran=1
    printf '\e]133;C\a'
    # Tells tau the line that is about to run, for after a reboot.
    local line=${1-} token=${OSC7577_TOKEN-} cwd=$PWD
    [[ $line == ' '* ]] && line=' '
    [[ $cwd$line == *[[:cntrl:]]* || ${#line} -gt 4096 ]] && cwd= line=
    printf '\e]7578;%s\a' "$token$cwd$token$line"
}
precmd_functions+=(__tau_precmd)
preexec_functions+=(__tau_preexec)

if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then source "${ZDOTDIR-$HOME}/.zshenv"; fi
