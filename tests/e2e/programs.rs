//! Real programs in panes: the second tier.

use crate::support::model::{Model, Reply};
use crate::support::*;

/// pi shows its editor a moment before it takes Enter, and ignores Enter in an empty one.
#[track_caller]
fn submit(press_enter: impl Fn() -> Screen, answer: &str) {
    until(press_enter, |screen| screen.contains(answer));
}

#[test]
#[ignore = "second tier"]
fn vim_edits_a_file_across_a_split_and_a_detach() {
    let tau = Sandbox::new();
    tau.use_program("vim");
    let mut terminal = tau.attach();
    terminal.wait_for(PROMPT);
    terminal.enter("vim --clean notes");
    terminal.wait_for("\"notes\" [New]");
    terminal.send("ifirst 日本\x1b[27u");
    terminal.wait_until(|screen| screen.lines[1] == "first 日本" && !screen.contains("INSERT"));
    terminal.prefix("%");
    terminal.wait_for(PROMPT);
    terminal.prefix("\x1b[D");
    terminal.detach();

    let terminal = tau.attach_sized(100, 30);
    terminal.wait_until(|screen| screen.contains("first 日本") && screen.lines[27].starts_with('~'));
    terminal.send("o\x1b[200~  pasted\r  lines\x1b[201~\x1b[27u");
    terminal.wait_until(|screen| screen.contains("lines") && !screen.contains("INSERT"));
    terminal.enter(":wq");
    terminal.wait_for("vim --clean notes");
    assert_eq!(tau.read("notes"), "first 日本\n  pasted\n  lines\n");
}

#[test]
#[ignore = "second tier"]
fn htop_draws_and_takes_function_keys() {
    let tau = Sandbox::new();
    tau.use_program("htop");
    let mut terminal = tau.attach();
    terminal.wait_for(PROMPT);
    terminal.enter("htop -p $$; echo left $?");
    terminal.wait_until(|screen| screen.lines[0].contains("htop") && screen.lines[22].contains("F10Quit"));
    terminal.detach();

    let terminal = tau.attach_sized(100, 30);
    terminal.wait_until(|screen| screen.contains("Load average") && screen.lines[28].contains("F10Quit"));
    terminal.send("\x1bOQ");
    terminal.wait_for("Categories");
    terminal.send("\x1b[21~");
    terminal.wait_for_no("Categories");
    tau.ht("send-key F10");
    terminal.wait_for("left 0");
}

#[test]
#[ignore = "second tier"]
fn shift_enter_reaches_pi_from_either_kind_of_terminal() {
    let model = Model::start(|turn| Reply::Text(format!("answer {}", turn.prompts.len())));
    let mut tau = Sandbox::new();
    tau.use_pi(&model);
    tau.start();
    let shell = tau.focused().ready();
    shell.enter("pi");
    shell.wait_for("m1");
    for (round, kitty_keyboard, shift_enter) in [(1, true, "\x1b[13;2u"), (2, false, "\x1b[27;2;13~")] {
        let mut terminal = tau.attach_with(TerminalOptions { kitty_keyboard, ..Default::default() });
        terminal.send(format!("upper {round}{shift_enter}lower {round}"));
        terminal.wait_for(&format!("lower {round}"));
        submit(|| (terminal.send("\r"), terminal.screen()).1, &format!("answer {round}"));
        assert_eq!(model.turns().last().unwrap().prompt(), format!("upper {round}\nlower {round}"));
        terminal.detach();
    }
}

#[test]
#[ignore = "second tier"]
fn pi_drives_its_own_pane_and_works_on_through_a_crash_and_an_upgrade() {
    let model = Model::start(|turn| match turn.tool_results.first() {
        None => Reply::Call("bash", json!({"command": format!("ht rename-surface {}", turn.prompt())})),
        Some(result) => Reply::Text(format!("{} is {}", turn.prompt(), result.trim())),
    });
    let mut tau = Sandbox::new();
    tau.use_pi(&model);
    let terminal = tau.attach_sized(100, 40);
    terminal.wait_for(PROMPT);
    terminal.enter("pi");
    terminal.wait_for("m1");
    for (name, mishap) in [("alpha", Sandbox::crash as fn(&Sandbox)), ("beta", Sandbox::upgrade)] {
        mishap(&tau);
        until_eq(|| tau.status()["clients"].clone(), 1);
        terminal.send(name);
        terminal.wait_for(name);
        submit(|| (terminal.send("\r"), terminal.screen()).1, &format!("{name} is OK"));
        terminal.wait_until(|screen| screen.lines[0].contains(name));
    }
}

#[test]
#[ignore = "second tier"]
fn pi_resumes_its_conversation_with_its_options_after_a_reboot() {
    let model = Model::start(|turn| Reply::Text(format!("answer {}", turn.prompts.len())));
    let mut tau = Sandbox::new();
    tau.use_pi(&model);
    tau.start();
    let ask = |pane: &Pane, prompt: &str, answer: &str| {
        pane.wait_for("m2");
        pane.ht(&format!("send {prompt}"));
        pane.wait_for(prompt);
        submit(|| (pane.enter(""), pane.screen()).1, answer);
    };
    let panes = [tau.focused().ready(), tau.workspace("")];
    for (pane, word) in panes.iter().zip(["apples", "pears"]) {
        pane.enter("pi --model m2");
        ask(pane, word, "answer 1");
    }
    tau.stop();
    tau.start();
    for (pane, word) in panes.iter().zip(["apples", "pears"]) {
        pane.wait_for("answer 1");
        ask(pane, "again", "answer 2");
        let turn = model.turns().pop().unwrap();
        assert_eq!((turn.prompts, text(&turn.body["model"])), (vec![word.to_owned(), "again".into()], "m2".into()));
    }
}
