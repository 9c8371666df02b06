//! The page of a program, with all of its subcommands.

use clap::{Arg, Command};

use crate::Page;

pub fn command_page(command: Command) -> Page {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Page::new(command.get_name(), 1, &text(command.get_about()));
    page.heading("SYNOPSIS").prose(&usage(&command));
    page.heading("DESCRIPTION").prose(&text(command.get_long_about().or(command.get_about())));
    page.prose(&text(command.get_after_help())).heading("OPTIONS");
    command.get_arguments().for_each(|argument| describe(&mut page, argument));
    subcommands(page.heading("COMMANDS"), &command);
    page.finish()
}

fn text(styled: Option<&clap::builder::StyledStr>) -> String {
    styled.map(ToString::to_string).unwrap_or_default()
}

fn usage(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string();
    Vec::from_iter(usage.trim_start_matches("Usage:").lines().map(|line| format!("`{}`", line.trim()))).join("\n\n")
}

fn subcommands(page: &mut Page, parent: &Command) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        page.subheading(command.get_bin_name().unwrap_or(command.get_name())).prose(&usage(command));
        page.prose(&text(command.get_long_about().or(command.get_about())));
        for alias in command.get_visible_aliases() {
            page.prose(&format!("Also `{alias}`."));
        }
        let own = command.get_arguments().filter(|argument| !argument.is_global_set() && argument.get_id() != "help");
        own.for_each(|argument| describe(page, argument));
        subcommands(page.prose(&text(command.get_after_help())), command);
    }
}

fn describe(page: &mut Page, argument: &Arg) {
    if argument.is_hide_set() {
        return;
    }
    let short = argument.get_short().filter(|_| argument.get_long().is_some()).map(|short| format!("-{short}, "));
    let mut meaning = text(argument.get_long_help().or(argument.get_help()));
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices =
            Vec::from_iter(choices.iter().filter(|choice| !choice.is_hide_set()).map(|choice| choice.get_name()));
        if !choices.is_empty() {
            meaning += &format!(" [one of: {}]", choices.join(", "));
        }
        if let [default] = argument.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    page.item(&format!("{}{argument}", short.unwrap_or_default()), &meaning);
}
