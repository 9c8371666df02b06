//! Verbs that give ht's own man page and completions.

use tau_manual::{Completions, Man, command_page};

use crate::failure::{Failure, Outcome};
use crate::session::Session;
use crate::verb::{Group, verb};
use crate::{command_tree, output};

pub const GROUP: Group = Group {
    title: "Manual",
    verbs: &[
        verb!("man", man, "Print or install ht's man page").examples(&["ht man --install"]),
        verb!("completions", completions, "Print or install ht's completions for a shell")
            .examples(&["ht completions fish --install"]),
    ],
};

fn show(session: &Session, text: std::io::Result<String>) -> Outcome {
    let text = text.map_err(Failure::error)?;
    if session.json { output::print(output::json(&text)) } else { output::write(text.as_bytes()) }
}

fn man(session: &mut Session, args: Man) -> Outcome {
    show(session, args.run(&[command_page(command_tree())]))
}

fn completions(session: &mut Session, args: Completions) -> Outcome {
    show(session, args.run(command_tree()))
}
