# Marks prompts for tau, after the user's configuration has run. From version 4, fish does so itself.
command --query ht; or set --append PATH $TAU_BIN
set --erase TAU_MARKS
set --erase TAU_BIN
if string match --quiet '3.*' $version; and functions --query fish_prompt
    functions --copy fish_prompt __tau_prompt
    function fish_prompt
        printf '\e]133;A\a%s\e]133;B\a' (__tau_prompt | string collect)
    end
    function __tau_preexec --on-event fish_preexec
        printf '\e]133;C\a'
    end
    function __tau_postexec --on-event fish_postexec
        printf '\e]133;D;%d\a' $status
    end
end

# Tells tau the line that is about to run, for after a reboot.
function __tau_typed --on-event fish_preexec --argument-names line
    set --local cwd $PWD
    if test -n "$fish_private_mode"; or string match --quiet -- ' *' "$line"
        set line ' '
    end
    if string match --quiet --regex -- '[[:cntrl:]]|.{4097}' "$cwd$line"
        set cwd ''
        set line ''
    end
    printf '\e]7578;%s\a' "$OSC7577_TOKEN$cwd$OSC7577_TOKEN$line"
end
