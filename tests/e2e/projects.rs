//! Layout files, and trusting the projects that bring them.

use crate::support::*;

const LAYOUT: &str = r#"
name = "api"

[[pane]]
name = "editor"
size = 60
command = "touch ran; sleep 1000"

[[pane]]
cwd = "sub dir"

[[pane.pane]]
size = 30

[[pane.pane]]
focus = true

[[pane]]
float = true
place = [3, 2, 30, 8]
"#;

fn project() -> Sandbox {
    let tau = Sandbox::started();
    tau.write("app/.tau/layout.toml", LAYOUT);
    tau.mkdir("app/sub dir");
    tau
}

fn is_trusted(tau: &Sandbox, directory: &str) -> bool {
    tau.run(&format!("ht trust --check '{directory}'")).status == Some(0)
}

fn panes_of<'a>(tau: &'a Sandbox, workspace: &str) -> Vec<Pane<'a>> {
    tau.surfaces().into_iter().map(|id| tau.pane(id)).filter(|pane| pane.workspace() == workspace).collect()
}

#[test]
fn a_projects_layout_runs_nothing_until_it_is_trusted() {
    let tau = project();
    let refused = tau.sh("cd 'app/sub dir' && ht open-layout");
    assert_eq!(refused.status, Some(3));
    assert!(refused.stderr.contains(&format!("ht trust {}", tau.path("app"))), "{}", refused.stderr);
    assert!(tau.ht("open-layout --check app/.tau/layout.toml").contains("touch ran"));
    assert_eq!(tau.surfaces().len(), 1);

    tau.ht("trust app");
    let panes = panes_of(&tau, &tau.sh("cd 'app/sub dir' && ht open-layout").ok());
    let places = Vec::from_iter(panes[..3].iter().map(Pane::place));
    assert_eq!(places, [[0, 0, 60, 100], [60, 0, 40, 30], [60, 30, 40, 70]]);
    assert_eq!((panes.len(), &tau.focused()), (4, &panes[2]));
    assert_eq!(panes[1].info()["cwd"], tau.path("app/sub dir"));
    until(|| tau.home.join("app/ran").exists(), |ran| *ran);
}

#[test]
fn a_saved_workspace_opens_as_it_was() {
    let tau = project();
    tau.ht("trust app");
    tau.ht("open-layout app/.tau/layout.toml");
    let saved = until(|| tau.sh("cd app && ht save-layout -").ok(), |text| text.contains("command = \"sleep 1000\""));
    assert!(saved.contains("cwd = \"sub dir\"") && saved.contains("float = true\nplace = [3, 2, 30, 8]"), "{saved}");
    assert_eq!(tau.sh("cd app && ht save-layout mine").ok(), tau.path(".config/tau/layouts/mine.toml"));
    tau.sh("cd app && ht save-layout").fails_with("--force");
    assert_eq!(tau.read("app/.tau/layout.toml"), LAYOUT);

    tau.ht("trust --remove app");
    assert_eq!(panes_of(&tau, &tau.sh("cd app && ht open-layout mine").ok()).len(), 4);
    until_eq(|| tau.sh("cd app && ht save-layout -").ok(), saved);
}

#[test]
fn saving_from_a_pane_does_not_save_the_saving() {
    let tau = Sandbox::started();
    let pane = tau.focused().ready();
    pane.enter("ht save-layout");
    pane.wait_for("layout.toml");
    assert_eq!(tau.read(".tau/layout.toml"), "[[pane]]\nfocus = true\n");
}

#[test]
fn a_mistake_in_a_layout_gives_its_line_and_opens_nothing() {
    let tau = Sandbox::started();
    tau.ht("trust");
    for (text, expected) in [
        ("", "a layout needs a [[pane]]"),
        ("[[pane]]\n[[pane]]\ncomand = 'ls'", "l.toml:3: unknown setting `comand`; did you mean `command`?"),
        ("[[pane]]\n[[pane]]\n[[pane.pane]]\ncwd = 'nowhere'", "l.toml:4: "),
        ("[[pane]]\nsize = 0.3", "l.toml:2: `size` is a percentage"),
        ("[[pane]]\nsize = 100\n[[pane]]", "leaves nothing for a pane without one"),
        ("[[pane]]\ncommand = \"ls\\u001b[A\"", "l.toml:2: `command` is one line"),
        ("[[pane]]\ncommand = 'ls'\n[[pane.pane]]", "l.toml:2: this part has panes in it"),
        ("[[pane]]\nsplit = 'rows'", "l.toml:2: there is nothing to split; add [[pane.pane]]"),
        ("[[pane]]\nfocus = true\n[[pane]]\nfocus = true", "l.toml:4: only one pane"),
        ("[pane]\ncommand = 'ls'", "l.toml:1: write [[pane]], with two brackets"),
        (&"[[pane]]\n".repeat(65), "l.toml:65: a layout has at most 64 panes"),
        (&format!("[[pane]]\n[[pane]]\nname = '{}'", "n".repeat(2000)), "a name has at most"),
    ] {
        tau.write("l.toml", text);
        tau.run("ht open-layout l.toml").fails_with(expected);
    }
    assert_eq!(tau.surfaces().len(), 1);
}

#[test]
fn trust_covers_subfolders_but_no_other_repository_and_needs_no_server() {
    let tau = Sandbox::new();
    ["app/.git", "app/src", "app/vendor/clone/.git", "app2"].iter().for_each(|folder| drop(tau.mkdir(folder)));
    std::os::unix::fs::symlink(tau.path("app2"), tau.path("app/link")).unwrap();
    tau.ht("trust app/src/..");
    let folders = ["app", "app/src", "app/vendor/clone", "app2", "app/link", "."];
    assert_eq!(folders.map(|folder| is_trusted(&tau, folder)), [true, true, false, false, false, false]);
    assert_eq!(tau.ht("trust --list"), tau.path("app"));
    tau.run("ht trust --remove app/src").fails_with("still trusted as part of");
    tau.ht("trust --remove app");
    assert!(!is_trusted(&tau, "app"));
}

#[test]
fn from_a_pane_only_the_user_can_trust() {
    let tau = project();
    let pane = tau.focused().ready();
    let question = || {
        let pending = tau.question();
        assert_eq!(pending["kind"], "confirm-command");
        assert!(!is_trusted(&tau, "app"));
        pending["request_id"].clone()
    };
    pane.enter("env -u HT_SURFACE ht trust app; echo status $?");
    tau.call("agent.ask_cancel", json!({"request_id": question()}));
    pane.wait_for_line("status 3");
    pane.enter("HT_SOCKET_PATH=$HOME/no-server ht trust app; echo status $?");
    pane.wait_for_line("status 1");
    pane.enter("ht trust app; echo status $?");
    tau.call("agent.ask_answer", json!({"request_id": question(), "value": "run"}));
    pane.wait_for_line("status 0");
    assert!(is_trusted(&tau, "app"));
}

#[test]
fn a_command_waits_for_the_prompt_of_a_slow_shell_also_through_a_crash() {
    let mut tau = Sandbox::new();
    let slow = r"until [ -e go ]; do sleep 0.02; done; stty raw -echo; printf '\033[?2004h> '; exec cat >>typed";
    tau.set_env("SHELL", tau.script("zsh", slow));
    tau.start();
    tau.write(".config/tau/layouts/build.toml", "[[pane]]\ncommand = 'make'");
    tau.ht("open-layout build");
    tau.crash();
    tau.write("go", "");
    until_eq(|| tau.read("typed"), "\x1b[200~make\x1b[201~\r");
}
