//! The man pages and generated docs, completions, `tau doctor` and `tau list`.

use std::path::Path;
use std::{env, fs};

use crate::support::*;

const UPDATE: &str = "TAU_UPDATE=1 cargo test --test e2e conventions";

/// The file, or all of it after the mark if it has one, is `derived`.
#[track_caller]
fn assert_current(name: &str, derived: &str) {
    let (path, mark) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join(name), format!("<!-- The rest is derived: {UPDATE} -->\n"));
    let found = fs::read_to_string(&path).unwrap_or_default();
    let wanted = found.find(&mark).map_or("", |start| &found[..start + mark.len()]).to_owned() + derived;
    if env::var_os("TAU_UPDATE").is_some() {
        return fs::write(path, wanted).unwrap();
    }
    assert!(found == wanted, "{name} is out of date: run `{UPDATE}`");
}

#[test]
fn the_man_pages_and_references_are_current() {
    let tau = Sandbox::new();
    for (name, command) in [("tau.1", "tau man"), ("ht.1", "ht man"), ("tau-config.5", "tau man tau-config")] {
        assert_current(&format!("man/{name}"), &(tau.run(command).ok() + "\n"));
    }
    assert_current("docs/configuration.md", &tau_manual::settings_tables());
    assert_current("docs/keys.md", &tau_mux::key_reference());
}

#[test]
fn an_installed_program_puts_its_pages_where_man_looks() {
    let tau = Sandbox::new();
    tau.install(&built("tau"), "tau");
    tau.run("tau man --install").ok();
    tau.ht("man --install share/man");
    for (file, text) in [("man1/tau.1", "tau doctor"), ("man5/tau-config.5", "[keys]"), ("man1/ht.1", "ht spawn")] {
        assert!(tau.read(&format!("share/man/{file}")).contains(text), "{file}");
    }
}

#[test]
fn completions_are_installed_and_bash_uses_them() {
    let tau = Sandbox::new();
    for (shell, file) in [("zsh", ".local/share/zsh/site-functions/_ht"), ("fish", ".config/fish/completions/ht.fish")]
    {
        tau.ht(&format!("completions {shell} --install"));
        assert!(tau.read(file).contains("open-layout"), "{file}");
    }
    for (line, expected) in [("tau config sch", "schema"), ("tau rer", ""), ("ht open-layout --ch", "--check")] {
        let words = Vec::from_iter(line.split(' '));
        let (program, last) = (words[0], words.len() - 1);
        tau.run(&format!("{program} completions bash --install")).ok();
        let script = format!(
            ". .local/share/bash-completion/completions/{program}; COMP_WORDS=({line}); COMP_CWORD={last}; \
             _{program} {program} {} {}; echo $COMPREPLY",
            words[last],
            words[last - 1]
        );
        assert_eq!(tau.run(&format!("bash -c '{script}'")).ok(), expected);
    }
}

#[test]
fn the_doctor_asks_the_terminal_and_leaves_it_as_it_was() {
    let mut tau = Sandbox::new();
    tau.set_env("COLORTERM", "");
    for (kitty_keyboard, finding) in [(true, "ok     kitty keyboard"), (false, "lacks  kitty keyboard")] {
        let options = TerminalOptions { command: "tau doctor", size: (140, 40), kitty_keyboard, ..Default::default() };
        let mut terminal = tau.terminal(options);
        assert_eq!(terminal.wait_for_exit(), Some(0));
        let screen = terminal.screen();
        assert!(screen.contains(finding) && screen.contains("export COLORTERM=truecolor"), "{screen:?}");
        assert!(!terminal.modes().intersects(TermMode::ALT_SCREEN | TermMode::BRACKETED_PASTE));
    }
}

#[test]
fn in_a_pane_the_doctor_judges_the_terminal_outside_and_the_configuration() {
    let mut tau = Sandbox::new();
    tau.set_env("TERM_PROGRAM", "WezTerm");
    let _terminal = tau.attach_sized(100, 50);
    tau.write(".config/tau/config.toml", "[keys]\nalt = 1");
    let pane = tau.focused().ready();
    pane.enter("tau doctor; echo status $?");
    let screen = pane.wait_for_line("status 1");
    assert!(screen.contains("WezTerm") && screen.contains("ERROR  configuration"), "{screen:?}");
}

#[test]
fn the_list_holds_the_servers_that_run() {
    let tau = Sandbox::started();
    let mut other = Sandbox::new();
    other.set_env("XDG_STATE_HOME", tau.path("state"));
    other.start();
    let names = || column(&tau.run("tau list --json").json(), "name");
    let mut sockets = [&tau, &other].map(|sandbox| sandbox.socket.display().to_string());
    sockets.sort();
    assert_eq!(names(), sockets);
    other.stop();
    assert_eq!(names(), [tau.socket.display().to_string()]);
    tau.stop();
    assert_eq!(tau.run("tau ls").ok(), "no server is running");
}
