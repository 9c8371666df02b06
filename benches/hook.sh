#!/bin/bash
# Times `ht hook` from its start to its exit, for each event of a turn, inside a pane of a scratch server.
# It takes `tau` and `ht` from PATH, and needs bash 5. The argument is the number of turns.
set -euo pipefail

if [[ ${0##*/} != claude ]]; then
    scratch=$(mktemp -d /tmp/tau-hook.XXXXXX)
    export HOME=$scratch XDG_CONFIG_HOME=$scratch XDG_STATE_HOME=$scratch HT_SOCKET_PATH=$scratch/socket
    trap 'tau stop >/dev/null; rm -r "$scratch"' EXIT
    # Under this name tau takes the script for the agent.
    install "$0" "$scratch/claude"
    tau start >/dev/null
    pane=$(ht spawn --background --keep --size 120x40 --cwd "$scratch" -- "$scratch/claude" "${1:-200}")
    status=$(ht wait --surface "$pane" --exit)
    ht read-screen --surface "$pane" | grep .
    exit "$status"
fi

event() {
    printf '{"hook_event_name":"%s","session_id":"s","cwd":"%s","transcript_path":"%s/transcript",%s}' \
        "$1" "$PWD" "$PWD" "$2" >"$1"
}
call='"tool_name":"Bash","tool_input":{"command":"cargo test --workspace 2>&1 | tail -20 && git status"}'
event UserPromptSubmit '"prompt":"Fix the login test"'
event PreToolUse "$call"
event PostToolUse "$call,\"tool_response\":\"$(printf '%030000d' 0)\""
event Stop '"context_window":{"context_window_size":200000}'
printf '{"text":"%05000000d"}\n{"message":{"usage":{"input_tokens":68000}}}\n' 0 >transcript

time_of() {
    local name=$1 began=${EPOCHREALTIME/[.,]/}
    shift
    "$@" <"$name" >/dev/null
    echo $((${EPOCHREALTIME/[.,]/} - began)) >>"$name.times"
}
: >version
for ((turn = 0; turn < $1; turn++)); do
    time_of version ht --version
    for name in UserPromptSubmit PreToolUse PostToolUse Stop; do
        time_of $name ht hook claude
    done
done
[[ $(ht sidebar --json) == *'34%'* ]] || { echo 'the hooks did not reach the sidebar'; exit 1; }
for name in version UserPromptSubmit PreToolUse PostToolUse Stop; do
    sort -n $name.times | awk -v name=$name '{ ms[NR] = $1 / 1000 }
        END { printf "%-17s median %.2f ms, 95th percentile %.2f ms\n", name, ms[int((NR + 1) / 2)], ms[int(NR * .95)] }'
done
