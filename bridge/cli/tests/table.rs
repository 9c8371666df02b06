//! The verb table: its examples parse, and docs/cli.md lists it.

use std::{env, fs};

use tau_cli::{GROUPS, command_tree};

#[test]
fn the_command_tree_is_consistent() {
    command_tree().debug_assert();
}

#[test]
fn every_verb_has_examples_that_parse() {
    for verb in GROUPS.iter().flat_map(|group| group.verbs) {
        assert!(!verb.examples.is_empty(), "{} has no example", verb.name);
        for example in verb.examples {
            let matches = command_tree().try_get_matches_from(shlex::split(example).unwrap());
            assert_eq!(matches.unwrap_or_else(|error| panic!("{example}: {error}")).subcommand_name(), Some(verb.name));
        }
    }
}

#[test]
fn every_browser_subcommand_has_an_example_that_parses() {
    for sub in command_tree().find_subcommand("browser").unwrap().get_subcommands() {
        let help = sub.get_after_help().unwrap().to_string();
        let parsed = command_tree().try_get_matches_from(shlex::split(help.lines().last().unwrap()).unwrap());
        let matches = parsed.unwrap_or_else(|error| panic!("{help}: {error}"));
        assert_eq!(matches.subcommand().unwrap().1.subcommand_name(), Some(sub.get_name()));
    }
}

#[test]
fn every_shell_subcommand_has_examples_that_parse() {
    for command in command_tree().find_subcommand("shell").unwrap().get_subcommands() {
        let help = command.get_after_help().unwrap_or_else(|| panic!("{} has none", command.get_name())).to_string();
        for example in help.lines().skip(1) {
            let matches = command_tree().try_get_matches_from(shlex::split(example).unwrap());
            let matches = matches.unwrap_or_else(|error| panic!("{example}: {error}"));
            assert_eq!(matches.subcommand().unwrap().1.subcommand_name(), Some(command.get_name()));
        }
    }
}

fn synopsis(command: &clap::Command) -> String {
    let mut words = vec![command.get_name().to_owned()];
    for arg in command.get_arguments().filter(|arg| !arg.is_hide_set() && !arg.is_global_set()) {
        let value = arg.get_value_names().filter(|_| arg.get_action().takes_values()).map(|names| names.join(" "));
        let repeats = if matches!(arg.get_action(), clap::ArgAction::Append) { "…" } else { "" };
        let parts: Vec<String> = arg.get_long().map(|long| format!("--{long}")).into_iter().chain(value).collect();
        let word = parts.join(" ") + repeats;
        words.push(if arg.is_required_set() { word } else { format!("[{word}]") });
    }
    words.join(" ")
}

fn verb_tables() -> String {
    let mut text = String::new();
    for group in GROUPS {
        text += &format!("\n### {}\n\n| Verb | Does |\n|---|---|\n", group.title);
        for verb in group.verbs {
            let aliases: String = verb.aliases.iter().map(|alias| format!(" (also `{alias}`)")).collect();
            let command = verb.command();
            text += &format!("| `{}` | {}{aliases} |\n", synopsis(&command), verb.summary);
            for sub in command.get_subcommands() {
                text += &format!("| `{} {}` | {} |\n", verb.name, synopsis(sub), sub.get_about().unwrap_or_default());
            }
        }
    }
    text
}

#[test]
fn the_manual_lists_every_verb() {
    const MARK: &str = "<!-- The rest is derived from the verb table: TAU_UPDATE=1 cargo test -p tau-cli -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cli.md");
    let manual = fs::read_to_string(path).unwrap();
    let (written, derived) = manual.split_once(MARK).unwrap();
    if env::var_os("TAU_UPDATE").is_some() {
        return fs::write(path, [written, MARK, &verb_tables()].concat()).unwrap();
    }
    assert!(derived == verb_tables(), "docs/cli.md is out of date: run `TAU_UPDATE=1 cargo test -p tau-cli`");
}
