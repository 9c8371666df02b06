//! `ht run`, and the prompt marks of real shells.

use crate::support::*;

#[track_caller]
fn run(tau: &Sandbox, shell: &Pane, options: &str, line: &str) -> Outcome {
    Running::start(tau.command(&format!("ht run --surface {shell} {options} --")).arg(line)).finish()
}

#[track_caller]
fn is_refused(outcome: Outcome, cause: &str) {
    outcome.exits_with(125, cause);
}

/// The user's own start-up file is slow, sets a variable and a prompt, and turns on vi keys.
fn with_shell(name: &str) -> Sandbox {
    let mut tau = Sandbox::new();
    tau.use_program(name);
    tau.set_env("SHELL", tau.path(&format!("bin/{name}")));
    // It leaves `ht` off the PATH.
    let path = format!("{}:/usr/bin:/bin", tau.path("bin"));
    tau.write(".profile", format!("PS1='sh$ '; PATH={path}"));
    tau.write(".config/fish/conf.d/path.fish", format!("set PATH {path}"));
    tau.write(".bash_profile", ". ~/.profile; sleep 1; MINE=kept; set -o vi; PROMPT_COMMAND=\"PS1='sh$ '\"");
    tau.write(".bashrc", "PS1='sh$ '");
    tau.write(".zshenv", "MINE=kept");
    tau.write(".zshrc", ". ~/.profile; sleep 1; bindkey -v");
    tau.write(".config/fish/config.fish", "sleep 1; set MINE kept; function fish_prompt; echo 'sh$ '; end");
    // Without this folder, fish starts by reading every manual page.
    tau.mkdir(".local/share/fish/generated_completions");
    tau.mkdir(".cache/fish/generated_completions");
    tau.start();
    tau
}

fn gives_exact_results(tau: &Sandbox, shell: &Pane) {
    let cases = [
        ("echo $MINE", "kept\n", 0),
        ("printf 'no newline'", "no newline", 0),
        ("true", "", 0),
        (r"printf 'a\tb  \r\n\n\033[31mred\033[m\n'", "a\tb  \r\n\nred\n", 0),
        ("sh -c 'echo problem >&2; exit 7'", "problem\n", 7),
        ("echo 'one!!'\necho \"it's\té 日本\" # comment", "one!!\nit's\té 日本\n", 0),
        ("cd /tmp", "", 0),
        ("pwd", "/tmp\n", 0),
        ("sh -c 'sleep 0.3; echo FINISHED'", "FINISHED\n", 0),
    ];
    for (line, output, status) in cases {
        let outcome = run(tau, shell, "", line);
        assert_eq!((&*outcome.stdout, outcome.status), (output, Some(status)), "{outcome:?}\n{:?}", shell.screen());
    }
    assert_eq!(run(tau, shell, "", "seq 30000").stdout, numbered("", 30000).join("\n") + "\n");
    assert_eq!(run(tau, shell, "", &format!("echo {}", "x".repeat(5000))).ok(), "x".repeat(5000));
    assert_eq!(run(tau, shell, "--json", r"printf 'a\000\377'").json()["base64"], "YQD/");
    assert!(run(tau, shell, "--ansi", r"printf '\033[1mb'").stdout.contains("\x1b[1mb"));
    assert!(!matches!(run(tau, shell, "", "echo 'open").status, Some(0 | 124 | 125)));
}

fn leaves_a_busy_pane_alone(tau: &Sandbox, shell: &Pane) {
    let slow = run(tau, shell, "--timeout-ms 1500", "echo so far; cat");
    assert_eq!((&*slow.stdout, slow.status), ("so far\n", Some(124)));
    is_refused(run(tau, shell, "", "echo no"), "is busy with cat");
    shell.ht("send-key ctrl+d");
    shell.clone().ready().ht("send half");
    shell.wait_for("sh$ half");
    is_refused(run(tau, shell, "", "echo no"), "text typed at its prompt");
    shell.ht("send-key ctrl+u");
    assert_eq!(run(tau, &shell.clone().ready(), "", "echo yes").ok(), "yes");
}

fn offers_the_typed_line_after_a_restart(tau: &Sandbox, shell: &Pane) {
    // What the job prints is no report of a line.
    tau.script("deploy", r#"printf '\033]7578;x/xplanted\a' >&2; echo "$DRY_RUN $1"; echo "began $1" >&2; read x"#);
    tau.mkdir("site");
    let begin = |pane: &Pane, line: &str, said: &str| {
        pane.clone().ready().enter(line);
        pane.wait_for_line(said);
    };
    let line = "cd site && DRY_RUN=1 deploy 'é; b' >>../ran";
    assert_eq!(run(tau, shell, "", "cd").status, Some(0));
    begin(shell, line, "began é; b");
    let (spaced, secret) = (tau.workspace(""), tau.workspace(""));
    begin(&spaced, " deploy hunter2", "began hunter2");
    begin(&secret, "API_KEY=hunter2 deploy it", "began it");
    tau.script("agent", crate::reboot::AGENT);
    let agent = tau.workspace("");
    begin(&agent, r#"MODE="$MINE a" agent --new one"#, "agent --new one in site kept a");
    let layout = tau.ht(&format!("save-layout --workspace {} -", shell.workspace()));
    assert!(layout.contains(line) && !layout.contains("cwd = \"site"), "{layout}");

    tau.stop();
    assert_eq!(tau.run("grep -r hunter2 state").status, Some(1));
    tau.start();
    assert!(shell.wait_for("to run it again").contains(line));
    is_refused(run(tau, shell, "", "true"), "was restored");
    assert!(secret.wait_for("Its line was not saved").contains("deploy"));
    agent.wait_for("agent --session one in site kept a");
    shell.ht("send-key enter");
    shell.wait_for_line("began é; b");
    assert_eq!(tau.read("ran"), "1 é; b\n1 é; b\n");
    shell.enter("");

    // The shell that takes over reports its lines too.
    begin(shell, "DRY_RUN=2 deploy again", "began again");
    assert!(tau.ht(&format!("save-layout --workspace {} -", shell.workspace())).contains("DRY_RUN=2 deploy again"));
}

fn runs_commands(name: &str) {
    let tau = with_shell(name);
    let shell = tau.focused();
    gives_exact_results(&tau, &shell);
    leaves_a_busy_pane_alone(&tau, &shell);
    assert_eq!(run(&tau, &shell, "", "env | grep -c -e ^ENV= -e ZDOTDIR -e ^TAU_ -e '133;[ABC]'").stdout, "0\n");

    assert_eq!(run(&tau, &shell, "", "ht ping").ok(), "PONG");

    let interrupted = tau.launch(&format!("ht run --surface {shell} -- sh -c 'echo begun; exec cat'"));
    shell.wait_for_line("begun");
    shell.ht("send-key ctrl+c");
    assert_eq!(interrupted.finish().status, Some(130));

    let carried = tau.launch(&format!("ht run --surface {shell} -- 'echo before; head -1'"));
    shell.wait_for_line("before");
    tau.upgrade();
    shell.enter("after");
    assert_eq!(carried.finish().ok(), "before\nafter\nafter");

    offers_the_typed_line_after_a_restart(&tau, &shell);

    // A shell that tau did not start has no marks.
    let plain = tau.pane(tau.ht(&format!("spawn --background -- {name}")));
    assert_eq!(run(&tau, &plain, "", "echo plain").ok(), "plain");
    leaves_a_busy_pane_alone(&tau, &plain);
    assert_eq!(run(&tau, &plain, "", "exit 4").status, Some(4));
}

#[test]
#[ignore = "second tier"]
fn bash_runs_commands() {
    runs_commands("bash");
}

#[test]
#[ignore = "second tier"]
fn zsh_runs_commands() {
    runs_commands("zsh");
}

#[test]
#[ignore = "second tier"]
fn fish_runs_commands() {
    runs_commands("fish");
}

#[test]
fn failures_of_its_own_have_one_status() {
    let tau = Sandbox::started();
    let program = tau.hidden_puppet();
    is_refused(run(&tau, &program, "", "true"), "is busy with sleep");
    is_refused(run(&tau, &program, "--timeout-ms 1", "true"), "nothing was typed");
    program.reads_nothing_more();
    is_refused(run(&tau, &tau.pane("surface:99"), "", "true"), "there is no surface");
    is_refused(tau.run("ht run true"), "--surface");
}
