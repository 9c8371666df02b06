//! config.toml: reading it, following it, and its keys and themes.

use std::fs;
use std::os::unix::fs::symlink;

use alacritty_terminal::vte::ansi::{Color, Rgb};

use crate::support::*;

const FILE: &str = ".config/tau/config.toml";

fn with_config(text: &str) -> Sandbox {
    let tau = Sandbox::new();
    tau.write(FILE, text);
    tau
}

fn width(columns: u16) -> String {
    format!("[sidebar]\nwidth = {columns}\n")
}

#[track_caller]
fn wait_for_width(tau: &Sandbox, columns: u16) {
    until_eq(|| tau.get("config.get")["sidebar"]["width"].clone(), json!(columns));
}

#[track_caller]
fn wait_for_bar(terminal: &Terminal, r: u8, g: u8, b: u8) {
    until_eq(|| terminal.cell(79, 23).bg, Color::Spec(Rgb { r, g, b }));
}

#[test]
fn a_mistake_gives_the_file_the_line_and_a_suggestion() {
    let tau = Sandbox::new();
    tau.write(".config/tau/themes/mine.toml", "dark = true\nacent = \"red\"\n");
    for (text, expected) in [
        ("[keys]\n\nprefx = \"C-a\"", "config.toml:3: unknown setting `prefx`; did you mean `prefix`?"),
        ("prefix = \"C-a\"", "config.toml:1: unknown setting `prefix`; it belongs under [keys]"),
        ("[histroy]", "config.toml:1: unknown setting `histroy`; did you mean `history`?"),
        ("theme = \"nord\"", "config.toml:1: `theme` is a section: write [theme]"),
        ("[theme]\nname = nord", "config.toml:2: the value of `name` is not a number, true or false; put text in"),
        ("[keys]\nalt\u{a0}= true", "an unusual space or quote (U+00A0)"),
        ("[theme]\nname = \"drakula\"", "config.toml:2: there is no theme \"drakula\"; did you mean `dracula`?"),
        ("[theme]\nlight = \"mine\"", "mine.toml:2: unknown key \"acent\"; did you mean `accent`?"),
        ("[history]\nlines = \"9\"", "config.toml:2: `lines` must be a whole number"),
        ("[history]\nmegabytes = 0", "config.toml:2: `megabytes` must be from 1 to 64"),
        ("[sidebar]\nshow = true", r#"`show` must be text in quotes: one of "auto", "always", "never""#),
        ("[sidebar]\nshow = \"allways\"", "config.toml:2: `show` cannot be \"allways\"; did you mean `always`?"),
        ("[shell]\nprogram = \"sh -l\"", "config.toml:2: cannot run the shell \"sh -l\"; it takes no arguments"),
        ("[keys]\nprefix = \"a\"", "config.toml:2: a could no longer be typed"),
        ("[keys]\nprefix = \"C-aa\"", "config.toml:2: \"C-aa\" is not a key"),
        ("[keys.prefixed]\na = \"zoom\"\nv = \"split-rigt\"", ":3: there is no action \"split-rigt\"; did you mean"),
        ("[keys.prefixed]\nzoom = \"Z\"", "config.toml:2: the key comes first: \"Z\" = \"zoom\""),
        ("[keys.prefixed]\nC-a = \"zoom\"\n\"Ctrl+A\" = \"detach\"", "Ctrl+A is bound twice"),
        ("[keys.direct]\nv = \"zoom\"", "config.toml:2: v could no longer be typed"),
        ("[keys.direct]\nC-b = \"zoom\"", "config.toml:2: Ctrl+B is the prefix already"),
    ] {
        tau.write(FILE, text);
        tau.run("tau config check").fails_with(expected);
    }
}

#[test]
fn what_tau_prints_of_settings_and_themes_reads_back_the_same() {
    let tau = with_config("\u{feff}[keys]\r\nprefix = 'C-a' # mine\r\nprefixed.v = 'zoom'\r\n");
    let shown = tau.run("tau config show").ok();
    assert!(shown.contains("prefix = \"C-a\"") && shown.contains("lines = 100000"), "{shown}");
    tau.write("copy.toml", &shown);
    assert_eq!(tau.run("tau config show copy.toml").ok(), shown);
    for name in tau.run("tau config theme").ok().lines() {
        let theme = tau.run(&format!("tau config theme {name}")).ok();
        tau.write("theme.toml", &theme);
        assert_eq!(tau.run("tau config theme theme.toml").ok(), theme);
    }
    assert_eq!(tau.run("tau config schema").json()["properties"]["keys"]["properties"]["prefix"]["default"], "C-b");
    assert_eq!(tau.run("tau config path").ok(), tau.path(FILE));
}

#[test]
fn the_file_is_followed_however_it_is_saved() {
    let tau = Sandbox::started();
    let path = tau.write(FILE, width(30));
    wait_for_width(&tau, 30);
    tau.crash();
    tau.upgrade();
    tau.write(FILE, width(31));
    wait_for_width(&tau, 31);
    fs::rename(tau.write("fresh", width(32)), &path).unwrap();
    wait_for_width(&tau, 32);

    symlink("../../dotfiles/tau.toml", tau.path("link")).unwrap();
    fs::rename(tau.path("link"), &path).unwrap();
    tau.write("dotfiles/tau.toml", width(33));
    wait_for_width(&tau, 33);
    fs::rename(tau.write("fresh", width(34)), tau.path("dotfiles/tau.toml")).unwrap();
    wait_for_width(&tau, 34);

    fs::remove_dir_all(tau.path(".config/tau")).unwrap();
    wait_for_width(&tau, 26);
    for (folder, columns) in [("one", 35), ("two", 36)] {
        tau.write(&format!("{folder}/config.toml"), width(columns));
        symlink(tau.path(folder), tau.path("link")).unwrap();
        fs::rename(tau.path("link"), tau.path(".config/tau")).unwrap();
        wait_for_width(&tau, columns);
    }
}

#[test]
fn the_last_good_settings_stay_through_a_mistake_a_crash_and_a_restart() {
    let tau = with_config(&width(40));
    let mut terminal = tau.attach();
    let copy = tau.state_dir().join("last-good-config.toml");
    until(|| copy.exists(), |exists| *exists);
    tau.write(FILE, "[sidebar]\nwidht = 50\n");
    assert!(terminal.wait_for("config.toml:2: unknown setting `widht`; did you mean `width`?").contains("bad config"));
    terminal.detach();
    let restart = |tau: &Sandbox| {
        tau.stop();
        tau.start();
    };
    for event in [Sandbox::crash, restart] {
        event(&tau);
        assert_eq!(tau.get("config.get")["sidebar"]["width"], 40);
        until_eq(|| tau.get("system.health")["ok"].clone(), json!(false));
    }
    tau.run("tau config reload").fails_with("config.toml:2");
    tau.write(FILE, width(50));
    wait_for_width(&tau, 50);
    assert_eq!(tau.get("system.health")["ok"], true);
}

#[test]
fn the_prefix_and_the_bindings_change_in_a_running_server() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    tau.write(FILE, "[keys]\nprefix = 'C-a'\nprefixed = { v = 'split-right', c = 'none' }\ndirect.F5 = 'split-down'");
    terminal.wait_for("Ctrl+A ? keys");
    terminal.send("\x01c\x01v\x1b[15~");
    until(|| tau.surfaces(), |all| all.len() == 3);
    assert_eq!(tau.status()["workspaces"], 1);
    let pane = tau.focused().ready();
    assert_eq!(pane.place(), [50, 50, 50, 50]);
    terminal.enter("cat -v");
    terminal.enter("\x02\x01\x01");
    pane.wait_for_line("^B^A");
}

#[test]
fn alt_keys_are_the_panes_until_the_preset_is_on() {
    let tau = Sandbox::new();
    let terminal = tau.attach();
    let left = tau.focused().ready();
    terminal.enter("cat -v");
    terminal.enter("\x1bn");
    left.wait_for_line("^[n");
    tau.write(FILE, "keys.alt = true");
    terminal.wait_for("settings reloaded");
    terminal.send("\x1bn");
    let right = until(|| tau.focused(), |pane| *pane != left);
    for (key, pane) in [("\x1bh", &left), ("\x1b[1;3C", &right), ("\x1b[1;3D", &left), ("\x1bl", &right)] {
        terminal.send(key);
        until(|| tau.focused(), |focused| focused == pane);
    }
}

#[test]
fn each_terminal_gets_the_theme_for_its_background() {
    let tau = with_config("[theme]\ndark = 'night'\nlight = 'day'");
    tau.write(".config/tau/themes/night.toml", "background = '#010203'");
    tau.write(".config/tau/themes/day.toml", "background = '#fdfeff'");
    let [dark, light] = [(); 2].map(|()| tau.attach_with(TerminalOptions { answers: false, ..Default::default() }));
    dark.send("\x1b]11;rgb:0000/0000/0000\x07");
    light.send("\x1b]11;rgb:ffff/ffff/ffff\x07");
    wait_for_bar(&light, 0xfd, 0xfe, 0xff);
    wait_for_bar(&dark, 1, 2, 3);

    tau.write(".config/tau/themes/night.toml", "background = '#040506'");
    wait_for_bar(&dark, 4, 5, 6);
    light.send("\x1b[?997;1n\x1b]11;rgb:0000/0000/0000\x07");
    wait_for_bar(&light, 4, 5, 6);
}

#[test]
fn the_sidebar_and_the_shell_follow_the_file() {
    let tau = Sandbox::new();
    let _terminal = tau.attach();
    tau.script("other-shell", "echo the other shell; exec cat");
    tau.write(FILE, "sidebar = { show = 'always', width = 20 }\nshell.program = '~/bin/other-shell'");
    until_eq(|| tau.focused().size().0, 60);
    tau.pane(tau.ht("new-split down")).wait_for("the other shell");
}

#[test]
fn a_lower_history_limit_erases_nothing_and_a_higher_one_applies_at_once() {
    let tau = with_config("history.lines = 10");
    tau.start();
    let print = |pane: &Pane, prefix: &str| {
        pane.enter(&format!("seq -f {prefix}%g 100"));
        pane.wait_for_line(&format!("{prefix}100"));
        pane.history().contains(&format!("{prefix}1"))
    };
    let set = |lines: u32| {
        tau.write(FILE, format!("history.lines = {lines}"));
        tau.run("tau config reload").ok();
    };
    let old = tau.focused().ready();
    assert!(!print(&old, "a"));
    set(1000);
    assert!(print(&old, "b"));
    set(10);
    assert!(old.history().contains(&"b1".to_owned()));
    assert!(!print(&tau.workspace(""), "c"));
}

#[test]
fn history_on_disk_returns_after_a_stop_and_goes_when_turned_off() {
    let tau = with_config("[history]\non_disk = true");
    tau.start();
    let pane = tau.focused().ready();
    pane.enter("seq -f line%g 3000");
    pane.wait_for_line("line3000");
    tau.stop();
    tau.start();
    let lines = Vec::from_iter(pane.ready().history().into_iter().filter(|line| line.starts_with("line")));
    assert_eq!(lines, numbered("line", 3000));

    let folder = tau.state_dir().join("history");
    assert!(folder.exists());
    tau.write(FILE, "");
    until(|| folder.exists(), |exists| !exists);
}

#[test]
fn loosening_safety_waits_for_the_user_even_through_a_crash() {
    let tau = with_config("safety.deny = ['git push']");
    tau.start();
    let safety = || ["mode", "deny"].map(|key| tau.get("config.get")["safety"][key].clone());
    let pending = || tau.pending()[0].clone();
    let question = || tau.question();
    let save = |columns| tau.write(FILE, format!("safety = {{ mode = 'off', deny = ['make'] }}\n{}", width(columns)));
    let tightened = [json!("confirmRisky"), json!(["make", "git push"])];

    save(30);
    wait_for_width(&tau, 30);
    assert_eq!(question()["body"], "mode = \"off\"\nno longer deny \"git push\"");
    assert_eq!(safety(), tightened);
    tau.crash();
    assert_eq!(safety(), tightened);

    tau.call("agent.ask_cancel", json!({"request_id": question()["request_id"]}));
    save(31);
    wait_for_width(&tau, 31);
    assert_eq!((safety(), pending()), (tightened, Value::Null));

    tau.run("tau config reload").ok();
    tau.answer("run");
    tau.upgrade();
    assert_eq!((safety(), pending()), ([json!("off"), json!(["make"])], Value::Null));
}
