//! `tau --remote` and `ht --host`, against a real sshd on loopback behind a link that can be cut.

use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::support::*;

/// Runs an sshd for each connection, as inetd does, and copies its bytes.
struct Machine {
    far: Sandbox,
    is_down: Arc<AtomicBool>,
    links: Arc<Mutex<Vec<(TcpStream, Child)>>>,
}

impl Machine {
    /// Makes it known to `near` as `far`.
    fn new(near: &Sandbox) -> Self {
        let far = Sandbox::new();
        ["ssh-keygen", "ssh-agent", "ssh-add"].iter().for_each(|name| near.use_program(name));
        far.use_program("ssh-add");
        near.sh("ssh-keygen -q -t ed25519 -N '' -f key && ssh-keygen -q -t ed25519 -N '' -f host").ok();
        let programs = std::env::var("TAU_PROGRAMS").unwrap();
        let env = ["HOME", "PATH", "HT_SOCKET_PATH", "XDG_STATE_HOME", "SHELL", "LANG"];
        let env = env.map(|name| format!("{name}={}", far.sh(&format!("echo \"${name}\"")).ok())).join(" ");
        let (host_key, key) = (near.path("host"), near.path("key"));
        let config = format!("HostKey {host_key}\nAuthorizedKeysFile {key}.pub\nStrictModes no\nSetEnv {env}\n");
        let sshd = format!("{programs}/sshd -i -E {} -f {}", far.path("sshd.log"), far.write("sshd_config", config));

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let known = near.write("known", format!("[127.0.0.1]:{port} {}", near.read("host.pub")));
        let config = format!(
            "Host far other\nHostName 127.0.0.1\nPort {port}\nIdentityFile {key}\nUserKnownHostsFile {known}\nForwardAgent yes\n"
        );
        // ssh finds its configuration by the password database, not by $HOME.
        near.script("ssh", &format!("exec {programs}/ssh -F {} \"$@\"", near.write("ssh_config", config)));

        let (is_down, links) = (Arc::<AtomicBool>::default(), Arc::<Mutex<Vec<_>>>::default());
        let (down, open, mut sshd) = (is_down.clone(), links.clone(), far.command(&sshd));
        std::thread::spawn(move || {
            for client in listener.incoming().flatten().filter(|_| !down.load(Ordering::SeqCst)) {
                let (ours, theirs) = UnixStream::pair().unwrap();
                let child =
                    sshd.stdin(OwnedFd::from(theirs.try_clone().unwrap())).stdout(OwnedFd::from(theirs)).spawn();
                sshd.stdin(Stdio::null()).stdout(Stdio::null());
                let (mut up, mut down) =
                    ((client.try_clone().unwrap(), ours.try_clone().unwrap()), (ours, client.try_clone().unwrap()));
                open.lock().unwrap().push((client, child.unwrap()));
                // The far end stays open after a cut, as it does when a real link goes silent.
                std::thread::spawn(move || (io::copy(&mut up.0, &mut up.1), std::thread::park()));
                std::thread::spawn(move || io::copy(&mut down.0, &mut down.1));
            }
        });
        Self { far, is_down, links }
    }

    fn cut(&self) {
        self.is_down.store(true, Ordering::SeqCst);
        self.links.lock().unwrap().iter().for_each(|(client, _)| drop(client.shutdown(Shutdown::Both)));
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.cut();
        for (_, sshd) in self.links.lock().unwrap().iter_mut() {
            process::kill_tree(sshd.id());
            let _ = sshd.wait();
        }
    }
}

#[test]
#[ignore = "needs sshd"]
fn a_remote_terminal_comes_back_after_a_cut_with_its_clipboard_and_agent() {
    let mut near = Sandbox::new();
    let machine = Machine::new(&near);
    near.set_env("SSH_AUTH_SOCK", near.path("agent"));
    let _agent = near.launch(&format!("ssh-agent -D -a {}", near.path("agent")));
    until(|| near.run("ssh-add key").status, |status| *status == Some(0));

    let mut terminal = near.attach_with(TerminalOptions { command: "tau --remote far", ..Default::default() });
    let pane = machine.far.focused().ready();
    terminal.enter("echo before-$((1+1))");
    terminal.wait_for("before-2");

    machine.cut();
    terminal.wait_for("Reconnecting");
    terminal.wait_for_mode(TermMode::ALT_SCREEN, false);
    terminal.enter("touch typed-blind");
    terminal.wait_for("typed-blind");
    machine.is_down.store(false, Ordering::SeqCst);
    terminal.wait_for("before-2");
    terminal.enter(r"ssh-add -l | grep -c ED25519; printf '\033]52;c;ZmFy\a'");
    pane.wait_for_line("1");
    until(|| terminal.has_received("]52;c;ZmFy"), |copied| *copied);
    assert!(!pane.screen().contains("typed-blind"));
    assert_eq!(machine.far.status()["clients"], 1);
    terminal.detach();
}

#[test]
#[ignore = "needs sshd"]
fn verbs_run_there_over_one_connection_with_their_arguments_and_status() {
    let near = Sandbox::new();
    let machine = Machine::new(&near);
    near.run("tau --remote far start").ok();
    let name = r#"a 'b' "c" $(touch pwned) `id` \ é ; *"#;
    let renamed = near.command("ht --host far rename-workspace").arg(name).output().unwrap();
    assert!(renamed.status.success(), "{renamed:?}");
    assert_eq!(machine.far.get("workspace.current")["name"], name);
    near.sh("echo 'echo piped-$((2+3))' | ht --host far send -").ok();
    machine.far.focused().wait_for("piped-5");
    assert_eq!(near.run("ht --host=far wait --text never --timeout-ms 1").status, Some(2));
    let looped = near.sh("printf 'a\\nb\\n' | while read -r word; do ht --host far ping; done").ok();
    assert_eq!(looped, "PONG\nPONG");

    // A question ends with its asker.
    let mut events = machine.far.events();
    let asker = near.launch("ht --host far ask yesno --title Anyone");
    events.event("question.asked");
    process::kill(asker.pid());
    events.event("question.resolved");

    let terminal = near.shell_terminal();
    terminal.enter("ht --host far ping & wait $!; echo status-$?");
    terminal.wait_for("status-0");
    assert_eq!(machine.links.lock().unwrap().len(), 1);
    near.run("ht --host other ping").ok();
    assert_eq!(machine.links.lock().unwrap().len(), 2);

    machine.far.script("tau", "echo tau 0.0.1");
    let outcome = near.run("ht --host far ping");
    assert!(outcome.stderr.contains("has tau 0.0.1") && outcome.stderr.contains("cargo install"), "{}", outcome.stderr);
    let mut terminal = near.terminal(TerminalOptions { command: "tau --remote far", ..Default::default() });
    assert!(terminal.wait_for("or at Enter").lines.concat().contains("has tau 0.0.1"));
    terminal.enter("");
    assert_eq!(terminal.wait_for_exit(), Some(0));
    machine.far.script("tau", "exit 127");
    near.run("ht --host far ping").fails_with("cargo install --locked");

    machine.cut();
    near.run("ht --host far ping").fails_with("cannot reach far");
    let mut terminal = near.terminal(TerminalOptions { command: "tau --remote far", ..Default::default() });
    assert_eq!(terminal.wait_for_exit(), Some(1));
    terminal.wait_for("cannot reach far");
}

#[test]
fn a_host_is_never_taken_for_an_option() {
    let sandbox = Sandbox::new();
    sandbox.run("ht --host -oProxyCommand=x ping").fails_with("is not a host");
    sandbox.run("tau --remote=-oProxyCommand=x status").fails_with("is not a host");
}
