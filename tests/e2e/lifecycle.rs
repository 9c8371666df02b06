//! Starting, finding and stopping the server.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};

use crate::support::*;

#[test]
fn start_gives_one_workspace_with_a_shell_under_the_keeper() {
    let tau = Sandbox::started();
    let status = tau.run("tau status --json").json();
    assert_eq!([&status["workspaces"], &status["surfaces"], &status["clients"]], [1, 1, 0]);
    assert_eq!(status["server_pid"], tau.server_pid());

    let shell = tau.focused().ready();
    assert_eq!([tau.server_pid(), shell.pid()].map(process::parent), [tau.keeper_pid(); 2]);
    shell.enter("echo $((6 * 7)) $PWD");
    shell.wait_for_line(&format!("42 {}", tau.path("")));
}

#[test]
fn starting_again_changes_nothing() {
    let tau = Sandbox::started();
    let before = (tau.server_pid(), tau.surfaces());
    tau.start();
    assert_eq!((tau.server_pid(), tau.surfaces()), before);
}

#[test]
fn the_server_keeps_no_pipe_of_whoever_started_it() {
    assert_eq!(Sandbox::new().sh("tau start 2>&1 3>&1 | cat; ht ping").ok(), "PONG");
}

#[test]
fn stop_ends_every_process_and_removes_the_socket() {
    for command in ["tau stop", "ht shutdown"] {
        let tau = Sandbox::started();
        let pids = [tau.server_pid(), tau.keeper_pid(), tau.focused().pid(), tau.hidden_puppet().pid()];
        let mut terminal = tau.attach();
        tau.run(command).ok();
        pids.into_iter().for_each(process::wait_for_end);
        assert_eq!(terminal.wait_for_exit(), Some(0));
        assert!(terminal.is_cooked() && !tau.socket.exists());
    }
}

#[test]
fn without_a_server_commands_say_so_and_start_none() {
    let tau = Sandbox::new();
    for command in ["tau status", "tau stop", "tau upgrade", "ht ping", "ht new-workspace"] {
        tau.run(command).fails_with(tau.socket.to_str().unwrap());
    }
    assert!(!tau.socket.exists());
}

#[test]
fn servers_started_together_are_one_server_with_one_workspace() {
    let tau = Sandbox::new();
    let terminals = [(); 3].map(|()| tau.terminal(TerminalOptions::default()));
    let starts = [(); 5].map(|()| tau.launch("tau start"));
    starts.into_iter().for_each(|start| drop(start.finish().ok()));
    terminals.iter().for_each(Terminal::wait_until_attached);
    let status = tau.status();
    assert_eq!([&status["clients"], &status["workspaces"]], [3, 1]);
}

#[test]
fn a_stale_socket_is_replaced() {
    let tau = Sandbox::new();
    drop(UnixListener::bind(&tau.socket).unwrap());
    until(|| UnixStream::connect(&tau.socket), Result::is_err).unwrap_err();
    tau.start();
    assert_eq!(tau.ht("ping"), "PONG");
}

#[test]
fn a_live_socket_is_never_replaced_even_while_its_server_hangs() {
    let tau = Sandbox::started();
    let (server, inode) = (tau.server_pid(), tau.socket.metadata().unwrap().ino());
    process::freeze(server);
    let second = tau.launch("tau start");
    until(|| process::descriptors(second.pid()), |open| open.iter().any(|file| file.starts_with("socket:")));
    process::signal(server, Signal::CONT);
    second.finish().ok();
    assert_eq!((tau.server_pid(), tau.socket.metadata().unwrap().ino()), (server, inode));
}

#[test]
fn a_file_in_the_place_of_the_socket_is_left_alone() {
    let tau = Sandbox::new();
    fs::write(&tau.socket, "precious").unwrap();
    tau.run("tau start").fails_with("not a socket");
    assert_eq!(fs::read_to_string(&tau.socket).unwrap(), "precious");
}

#[test]
fn a_socket_path_that_cannot_work_is_named() {
    let tau = Sandbox::new();
    let long = tau.path(&"x".repeat(150));
    tau.run(&format!("env HT_SOCKET_PATH={long} tau start")).fails_with(&long);
    let open = tau.mkdir("open");
    fs::set_permissions(&open, fs::Permissions::from_mode(0o777)).unwrap();
    tau.run(&format!("env HT_SOCKET_PATH={open}/socket tau start")).fails_with("chmod 700");
    tau.run("tau -L ../elsewhere start").fails_with("slash");
}

#[test]
fn a_deleted_socket_comes_back() {
    let tau = Sandbox::started();
    let server = tau.server_pid();
    for _ in 0..2 {
        fs::remove_file(&tau.socket).unwrap();
        until(|| UnixStream::connect(&tau.socket), Result::is_ok).unwrap();
        assert_eq!(tau.server_pid(), server);
    }
    tau.crash();
}

#[test]
fn the_socket_and_the_state_are_for_the_owner_only() {
    let tau = Sandbox::new();
    tau.sh("umask 0; tau start").ok();
    let (socket_mode, state) = (tau.socket.metadata().unwrap().mode(), tau.state_dir());
    tau.stop();
    assert_eq!(socket_mode & 0o077, 0);
    let files = fs::read_dir(&state).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([state.clone()]) {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn tau_inside_its_own_pane_is_refused_with_a_hint() {
    let tau = Sandbox::started();
    for command in ["tau", "env -u HT_SURFACE tau", "TAU_RELAY=1 tau"] {
        let shell = tau.workspace("");
        shell.enter(&format!("{command}; echo status $?"));
        let screen = shell.wait_for_line("status 1");
        assert!(screen.contains("pane of tau") && screen.contains("-L"), "{screen:?}");
    }
    assert_eq!(tau.status()["clients"], 0);
}

#[test]
fn another_server_can_be_attached_from_a_pane() {
    let (outer, inner) = (Sandbox::started(), Sandbox::started());
    inner.focused().ready().enter("echo in the inner $((1 + 1))");
    let terminal = outer.attach();
    terminal.enter(&format!("HT_SOCKET_PATH={} tau", inner.socket.display()));
    terminal.wait_for("in the inner 2");
    terminal.prefix("\x02d");
    until_eq(|| inner.status()["clients"].clone(), 0);
    assert_eq!(outer.status()["clients"], 1);
}

#[test]
fn attaching_needs_a_terminal() {
    let tau = Sandbox::new();
    tau.run("tau").fails_with("tau start");
    assert!(!tau.socket.exists());
}

#[test]
fn closing_the_last_pane_ends_the_server_and_the_client() {
    let tau = Sandbox::new();
    let mut terminal = tau.attach();
    terminal.wait_for(PROMPT);
    terminal.enter("exit");
    assert_eq!(terminal.wait_for_exit(), Some(0));
    tau.wait_until_stopped();
    assert!(terminal.is_cooked());
}

#[test]
fn a_missing_shell_is_named_and_another_used() {
    let tau = Sandbox::new();
    tau.run("env SHELL=/no/such/shell tau start").ok();
    tau.attach().wait_until(|screen| screen.contains("/no/such/shell") && screen.contains(PROMPT));
}

#[test]
fn nothing_wakes_an_idle_server() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    tau.split("right").enter("seq 1000");
    terminal.wait_for("999");
    process::wait_for_silence([tau.server_pid(), tau.keeper_pid(), terminal.pid()], 2500);
}

#[test]
fn a_named_server_is_apart_from_the_one_in_the_environment() {
    let (usual, mut named) = (Sandbox::started(), Sandbox::new());
    let name = format!("test-{}", std::process::id());
    named.socket = format!("/tmp/tau-{}/{name}", rustix::process::geteuid().as_raw()).into();
    named.set_env("HT_SOCKET_PATH", usual.socket.to_str().unwrap());
    named.set_env("HT_SURFACE", "surface:9");
    named.run(&format!("tau -L {name} start")).ok();
    named.ht(&format!("-L {name} new-split"));
    assert_eq!([usual.surfaces().len(), named.surfaces().len()], [1, 2]);
    named.run(&format!("tau stop -L {name}")).ok();
    fs::remove_file(named.socket.with_extension("lock")).unwrap();
    assert_eq!(usual.ht("ping"), "PONG");
}
