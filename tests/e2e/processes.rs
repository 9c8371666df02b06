//! A pane's processes, ports and repository.

use crate::sidebar::card;
use crate::support::*;

/// Listens on a free port of the loopback, and prints it.
const LISTENER: &str = r#"#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof at;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(fd, (void *)&at, size) || listen(fd, 1) || getsockname(fd, (void *)&at, &size)) return 1;
    printf("port %d\n", ntohs(at.sin_port));
    return pause();
}"#;

#[test]
fn a_port_shows_in_the_sidebar_and_can_be_opened_and_killed() {
    let tau = Sandbox::new();
    tau.write("listen.c", LISTENER);
    tau.sh("cd && cc listen.c -o bin/listen").ok();
    tau.script("xdg-open", r#"echo "$1" > ~/opened"#);
    let terminal = tau.attach_sized(120, 24);
    let (pane, mut events) = (tau.focused().ready(), tau.events());
    assert_eq!(pane.ht("ports"), "(no listening ports)");
    pane.try_ht("open").fails_with("listens on a port");
    pane.enter("listen");
    let port = pane.wait_until(|screen| screen.last_line().starts_with("port ")).last_line()[5..].to_owned();
    terminal.wait_for(&format!("  :{port}"));
    assert_eq!(text(&events.event("surface.metadata")["ports"][0]), port);

    let pid = text(&pane.call("surface.metadata", json!({}))["foregroundPid"]);
    assert_eq!(
        pane.ht("ports"),
        format!("PORT   PROTO  ADDRESS          PID    COMMAND\n{port:6} tcp    127.0.0.1        {pid:6} listen")
    );
    assert!(pane.ht("ps").ends_with(&format!("{pid:>5} {:5}  * listen", pane.pid())));
    assert_eq!(pane.ht("open"), format!("Opening http://localhost:{port}"));
    until_eq(|| tau.read("opened"), format!("http://localhost:{port}\n"));

    tau.split("right").try_ht(&format!("kill {port}")).fails_with("listens on port");
    pane.try_ht(&format!("kill {port} --signal STOP")).fails_with("is not TERM");
    assert_eq!(pane.ht(&format!("kill {port} --signal int")), format!("Sent SIGINT to pid {pid} (port :{port})"));
    terminal.wait_for_no(&format!("  :{port}"));

    // An agent's own port is no dev server.
    tau.install("bin/listen", "codex");
    pane.enter("codex");
    until(|| pane.ht("ports"), |ports| ports.ends_with("codex"));
    assert_eq!(card(&tau)["ports"], json!([]));
    pane.try_ht("open").fails_with("listens on a port");
}

#[test]
fn only_a_process_in_a_pane_can_be_signalled() {
    let tau = Sandbox::started();
    let (mut outside, inside) = (tau.launch("sleep 600"), tau.spawn("--background --keep", "exec sleep 600"));
    assert!(
        text(&tau.connect().error("surface.kill_pid", json!({"pid": outside.pid()}))["message"]).contains("no pane")
    );
    assert!(outside.is_running());
    let pid = inside.pid();
    assert_eq!(tau.call("surface.kill_pid", json!({"pid": pid})), json!({"pid": pid, "signal": "SIGTERM"}));
    until_eq(|| inside.ht("wait-ready"), "null");
    inside.try_ht("metadata").fails_with("has ended");
}

#[test]
fn a_script_runs_in_a_new_pane_whose_project_is_described() {
    let tau = Sandbox::started();
    tau.write("web/package.json", "\u{feff}{\"name\":\"shop\",\"scripts\":{\"dev\":\"vite\"}}");
    tau.write("Cargo.toml", "[package]\nname = \"core\"\n");
    tau.write("main/worktrees/web/HEAD", "ref: refs/heads/topic\n");
    tau.write("web/.git", "gitdir: ../main/worktrees/web\n");
    let started = tau
        .run(&format!("ht run-script --cwd {} --command 'echo in $PWD; cat' --script-key dev", tau.path("web")))
        .json();
    assert_eq!((&started["ok"], &started["scriptKey"]), (&json!(true), &json!("dev")));
    let pane = tau.pane(text(&started["surface_id"]));
    pane.wait_for("in /tmp");
    assert_eq!(pane.ht("cwd"), tau.path("web"));
    let metadata = pane.call("surface.wait_ready", json!({}));
    assert_eq!([&metadata["packageJson"]["scripts"]["dev"], &metadata["cargoToml"]["name"]], ["vite", "core"]);
    pane.ht("focus-surface");
    assert_eq!(card(&tau)["branch"], "topic");
}

#[test]
#[ignore = "needs git"]
fn looking_at_a_repository_runs_none_of_its_programs() {
    let tau = Sandbox::started();
    let trap = tau.script("trap", r#"echo "$@" >> ~/ran; cat"#);
    tau.sh(&format!(
        r#"set -e; cd; git config --global user.name A; git config --global user.email a@example.com
        git init -qb main inner; echo 1 > inner/file; git -C inner add .; git -C inner commit -qm one
        git init -qb main repo; mv inner repo; cd repo
        printf 'a\nb\n' > changed; echo same > touched; echo same > other; git add . 2>/dev/null; git commit -qm one
        git checkout -qb topic --track main; git commit -qm two --allow-empty
        printf 'a\nc\n' > changed; echo new > staged; git add staged; echo > untracked
        for git in .git inner/.git; do
            printf '* filter=a=b diff=d\nother filter=long\n' > $git/info/attributes
            for key in core.fsmonitor core.pager pager.status filter.a=b.clean filter.long.process diff.external \
                diff.d.textconv diff.d.command; do git config -f $git/config $key "{trap} $key </dev/null"; done
            git config -f $git/config filter.a=b.required true
            cp {trap} $git/hooks/post-index-change
        done
        touch -t 203001010000 touched other inner/file"#
    ))
    .ok();
    let described = tau.workspace(&format!("--cwd {}", tau.path("repo"))).ht("git");
    assert!(described.starts_with("branch:    topic @ "), "{described}");
    assert_eq!(
        described.lines().skip(1).collect::<Vec<_>>(),
        ["upstream:  main (ahead 1, behind 0)", "files:     1 staged, 1 unstaged, 1 untracked", "diff HEAD: +2 -1"]
    );
    assert_eq!(tau.read("ran"), "");
    tau.sh("cd ~/repo; git status");
    assert!(tau.read("ran").contains("core.fsmonitor"), "the traps were never set");
}
