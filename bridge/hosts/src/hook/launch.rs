//! An agent's command line, and the one that resumes its conversation after a reboot.
//!
//! That one runs unasked, so it keeps the options and never a prompt.

use std::path::Path;

use tau_agent::{Context, Host};

use super::event::{Event, Name};
use crate::caller::Caller;
use crate::process::Process;

/// An agent's options, as lists of words.
struct Grammar {
    flags: &'static str,
    with_value: &'static str,
    /// They take every word up to the next option.
    with_values: &'static str,
    /// They chose the conversation or its place, or belong to its first prompt.
    dropped: &'static str,
    /// Options and commands with which it has no screen.
    headless: &'static str,
    /// The variable that says where it keeps conversations.
    home: &'static str,
}

const CLAUDE: Grammar = Grammar {
    flags: "--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome \
        --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections --ide \
        --no-chrome --restricted --safe-mode --strict-mcp-config --verbose",
    with_value: "--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug -d \
        --debug-file --effort --fallback-model --model --name -n --permission-mode --permission-prompts --plugin-dir \
        --plugin-url --prompt-suggestions --remote-control --remote-control-session-name-prefix --setting-sources \
        --settings --system-prompt --system-prompt-file --system-prompt-snapshot",
    with_values: "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --mcp-config \
        --tools",
    dropped: "--continue -c --file --fork-session --from-pr --resume -r --session-id --teleport --tmux --worktree -w",
    headless: "--print -p",
    home: "CLAUDE_CONFIG_DIR",
};

const CODEX: Grammar = Grammar {
    flags: "--approve-for-me --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust \
        --no-alt-screen --no-daemon --oss --search --strict-config --yolo",
    with_value: "--add-dir --ask-for-approval -a --config -c --disable --enable --local-provider --model -m \
        --profile -p --remote --remote-auth-token-env --sandbox -s",
    with_values: "",
    dropped: "--all --cd -C --image -i --include-non-interactive --last --worktree",
    headless: "exec e review app-server",
    home: "CODEX_HOME",
};

fn grammar(host: Host) -> &'static Grammar {
    if host == Host::Claude { &CLAUDE } else { &CODEX }
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The options worth repeating, or `None` for an agent with no screen.
fn options(grammar: &Grammar, args: &[String]) -> Option<Vec<String>> {
    let mut words = args.iter().take_while(|word| *word != "--").peekable();
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let name = match word.split_once('=') {
            _ if !word.starts_with("--") && word.starts_with('-') => word.get(..2).unwrap_or(word),
            Some((name, _)) if word.starts_with('-') => name,
            _ => word.as_str(),
        };
        if has(grammar.headless, name) {
            return None;
        }
        let is_whole = name != word || has(grammar.flags, name);
        let most = match (is_whole, has(grammar.with_values, name)) {
            (false, true) => usize::MAX,
            (false, false) => usize::from(has(grammar.with_value, name)),
            (true, _) => 0,
        };
        let values: Vec<&String> =
            std::iter::from_fn(|| words.next_if(|next| !next.starts_with('-'))).take(most).collect();
        // What follows an option of a later release may be its value or the prompt.
        let is_doubtful = !is_whole && most == 0 && words.peek().is_some_and(|next| !next.starts_with('-'));
        if word.starts_with('-') && !is_doubtful && !has(grammar.dropped, name) {
            kept.extend([word].into_iter().chain(values).cloned());
        }
    }
    Some(kept)
}

pub fn is_headless(process: &Process) -> bool {
    options(grammar(process.host), &process.args).is_none()
}

/// The command and its directory, for the events that change them.
pub fn resume(context: &Context, caller: &Caller, event: &Event) -> Option<(Vec<String>, String)> {
    let (host, grammar) = (context.host, grammar(context.host));
    let is_saved = match event.name {
        _ if event.agent_id.is_some() || event.session_id.is_empty() || event.session_id.starts_with('-') => {
            return None;
        }
        Name::UserPromptSubmit => true,
        // Claude Code cannot resume a conversation that has no message yet.
        Name::SessionStart => host == Host::Codex || !matches!(event.source.as_str(), Some("startup" | "clear")),
        _ => return None,
    };
    let mut argv = Vec::new();
    if let Some(home) = context.env.get(grammar.home) {
        argv.extend(["env".to_owned(), format!("{}={home}", grammar.home)]);
    }
    // The name outlasts an update, which a path into the installation may not.
    let started = caller.process.as_ref().map(|process| &process.program).filter(|_| !context.finds(host.name()));
    argv.push(started.map_or(host.name(), String::as_str).to_owned());
    if is_saved {
        argv.extend([if host == Host::Claude { "--resume" } else { "resume" }.to_owned(), event.session_id.clone()]);
    }
    argv.extend(options(grammar, caller.process.as_ref().map_or(&[], |process| &process.args))?);
    // Claude Code files a conversation under the directory that it began in, wherever its shell has gone since.
    let project =
        context.env.get("CLAUDE_PROJECT_DIR").filter(|path| host == Host::Claude && Path::new(path).is_absolute());
    Some((argv, project.cloned().unwrap_or_else(|| event.cwd().display().to_string())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(grammar: &Grammar, line: &str) -> Option<String> {
        options(grammar, &shlex::split(line).unwrap()).map(|words| words.join("|"))
    }

    #[test]
    fn options_are_kept_and_prompts_never() {
        for (grammar, line, expected) in [
            (&CLAUDE, "--model opus 'delete it all'", "--model|opus"),
            (&CLAUDE, "go --verbose --add-dir a b --model=x", "--verbose|--add-dir|a|b|--model=x"),
            (&CLAUDE, "--dangerously-skip-permissions go", "--dangerously-skip-permissions"),
            (&CLAUDE, "--resume old --fork-session -w tree --effort low", "--effort|low"),
            (&CLAUDE, "--novel go --newer=1 --newest", "--newer=1|--newest"),
            (&CLAUDE, "-c --append-system-prompt 'be brief' -- --model", "--append-system-prompt|be brief"),
            (&CODEX, "resume old -m m2 -p work -c a=b 'go on'", "-m|m2|-p|work|-c|a=b"),
            (&CODEX, "-C elsewhere -i a.png -mm2 --no-daemon go", "-mm2|--no-daemon"),
        ] {
            assert_eq!(kept(grammar, line).unwrap(), expected, "{line}");
        }
    }

    #[test]
    fn an_agent_with_no_screen_is_not_resumed() {
        assert_eq!(kept(&CLAUDE, "--model opus -p go"), None);
        assert_eq!(kept(&CODEX, "-m m2 exec go"), None);
        assert_eq!(kept(&CODEX, "-m exec").unwrap(), "-m|exec");
    }
}
