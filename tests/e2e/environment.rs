//! The variables that panes get.

use std::os::unix::net::{UnixListener, UnixStream};

use crate::support::*;

const INHERITED: [&str; 9] = [
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "ITERM_SESSION_ID",
    "TERM_PROGRAM",
    "TMUX",
    "KITTY_WINDOW_ID",
    "GHOSTTY_RESOURCES_DIR",
    "PI_SESSION_ID",
];
const SETTINGS: [&str; 4] = ["EDITOR", "CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_MODEL", "PI_OFFLINE"];

fn environment_of(tau: &Sandbox, shell: &Pane) -> String {
    shell.enter("env >$HT_SURFACE.new; mv $HT_SURFACE.new $HT_SURFACE.env");
    until(|| tau.read(&format!("{shell}.env")), |listed| !listed.is_empty())
}

fn value<'a>(environment: &'a str, name: &str) -> Option<&'a str> {
    environment.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))
}

#[test]
fn panes_get_the_users_settings_and_nothing_of_the_starters_session() {
    let mut tau = Sandbox::new();
    INHERITED.iter().for_each(|name| tau.set_env(name, "inherited"));
    SETTINGS.iter().for_each(|name| tau.set_env(name, "mine"));
    tau.start();
    let _terminal = tau.attach();
    for shell in [tau.focused(), tau.split("down"), tau.workspace(""), tau.spawn("--background", "exec sh")] {
        let environment = environment_of(&tau, &shell);
        assert!(!environment.contains("inherited"), "{environment}");
        assert_eq!(SETTINGS.map(|name| value(&environment, name)), [Some("mine"); 4]);
        let ours =
            ["TERM", "TERM_PROGRAM", "HT_SURFACE", "HT_SOCKET_PATH"].map(|name| value(&environment, name).unwrap());
        assert_eq!(ours, ["xterm-256color", "tau", &shell.id, tau.socket.to_str().unwrap()]);
    }
}

#[test]
fn old_and_new_panes_reach_the_ssh_agent_of_the_latest_login() {
    let tau = Sandbox::new();
    let login = |name| {
        let agent = UnixListener::bind(tau.path(name)).unwrap();
        agent.set_nonblocking(true).unwrap();
        let command = &format!("env SSH_AUTH_SOCK={} DISPLAY=:{name} tau", tau.path(name));
        (agent, tau.attach_with(TerminalOptions { command, ..Default::default() }))
    };
    let reaches = |environment: &str, agent: &UnixListener| {
        let _stream = UnixStream::connect(value(environment, "SSH_AUTH_SOCK").unwrap()).unwrap();
        agent.accept().is_ok()
    };
    let (first_agent, mut terminal) = login("a");
    let old = environment_of(&tau, &tau.focused());
    let spawned = tau.run(&format!("env SSH_AUTH_SOCK={} ht spawn --background sh", tau.path("a"))).ok();
    let spawned = environment_of(&tau, &tau.pane(spawned));
    assert!(reaches(&old, &first_agent));
    terminal.detach();
    std::fs::remove_file(tau.path("a")).unwrap();

    let (second_agent, _terminal) = login("b");
    tau.crash();
    let new = environment_of(&tau, &tau.split("down"));
    assert_eq!([&old, &spawned, &new].map(|environment| reaches(environment, &second_agent)), [true; 3]);
    assert_eq!(value(&new, "DISPLAY"), Some(":b"));
}
