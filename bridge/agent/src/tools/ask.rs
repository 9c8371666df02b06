//! `ht_ask_user` and `/ht-ask`

use schemars::JsonSchema;
use serde::Deserialize;
use tau_protocol::methods::question::{AskUser, Choice, Ending, Kind};

use crate::pi::Command;
use crate::{Context, Output, Registry, Result, Tool, bail};

const DEFAULT_TIMEOUT_MS: f64 = 300_000.0;
const USAGE: &str = "Usage: /ht-ask QUESTION, /ht-ask yesno QUESTION, or /ht-ask choice QUESTION a,b,c";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Form {
    Yesno,
    Choice,
    Text,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Ask {
    kind: Form,
    /// The question, in one line.
    title: String,
    /// What the user needs to know to answer.
    body: Option<String>,
    /// Required for the kind `choice`.
    choices: Option<Vec<Choice>>,
    /// The answer that is selected or typed at first.
    default: Option<String>,
    /// By default 5 minutes. 0 waits for as long as it takes.
    timeout_ms: Option<f64>,
}

pub fn feature(registry: &mut Registry) {
    let tool = Tool::new("ht_ask_user", "Asks the user a question in a dialog, and waits for the answer.", tool).primer(
        "Use ht_ask_user when you need a decision to go on: it reaches the user in any pane. Prefer yesno or choice \
         to text, and do not ask what you can find out yourself.",
    );
    registry.tool(tool.switch(|config| config.bridge.tools.ask_user));
    if registry.agent.config.bridge.commands {
        let command = Command::new("ht-ask", "Ask yourself a question through tau's inbox", command);
        registry.command(command.words(&["yesno", "choice"]));
    }
}

/// A question from this agent's pane.
pub fn question(context: &Context, kind: Kind, title: &str) -> AskUser {
    AskUser {
        surface_id: context.surface,
        agent_id: Some(context.id()),
        kind,
        title: title.into(),
        ..AskUser::default()
    }
}

fn tool(context: &Context, params: Ask) -> Result<Output> {
    let kind = match params.kind {
        Form::Yesno => Kind::Yesno,
        Form::Choice => Kind::Choice,
        Form::Text => Kind::Text,
    };
    let resolution = context.call(&AskUser {
        body: params.body,
        choices: params.choices.unwrap_or_default(),
        default: params.default,
        timeout_ms: params.timeout_ms.or(Some(DEFAULT_TIMEOUT_MS)),
        ..question(context, kind, &params.title)
    })?;
    let output = match resolution.action {
        Ending::Ok => Output::text(format!("User answered: {}", resolution.value.as_deref().unwrap_or_default())),
        Ending::Cancel => Output::error("The user dismissed the question without answering."),
        Ending::Timeout => Output::error("The user did not answer in time."),
    };
    Ok(output.details(resolution))
}

fn command(context: &Context, line: &str) -> Result<()> {
    let (kind, title, choices) = parse(line)?;
    let answer = context.call(&AskUser { choices, ..question(context, kind, title) })?.value;
    context.pi()?.notify(&answer.map_or("No answer.".to_owned(), |answer| format!("Answer: {answer}")));
    Ok(())
}

fn parse(line: &str) -> Result<(Kind, &str, Vec<Choice>)> {
    let (word, rest) = line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()));
    match word {
        "" => bail!(USAGE),
        "yesno" if rest.is_empty() => bail!(USAGE),
        "yesno" => Ok((Kind::Yesno, rest, Vec::new())),
        "choice" => {
            // The list starts after the last space that is next to no comma.
            let is_gap = |&(at, _): &(usize, &str)| {
                !rest[..at].trim_end().ends_with(',') && !rest[at..].trim_start().starts_with(',')
            };
            let Some((at, _)) = rest.rmatch_indices(' ').find(is_gap) else { bail!(USAGE) };
            let ids = rest[at..].split(',').map(str::trim).filter(|id| !id.is_empty());
            Ok((Kind::Choice, rest[..at].trim_end(), ids.map(|id| Choice::new(id, id)).collect()))
        }
        _ => Ok((Kind::Text, line, Vec::new())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_may_have_spaces_after_their_commas() {
        for line in ["choice Well, which one? a,b,c", "choice  Well, which one?  a, b ,c"] {
            let (_, title, choices) = parse(line).unwrap();
            assert_eq!(title, "Well, which one?");
            assert_eq!(choices.iter().map(Choice::label).collect::<Vec<_>>(), ["a", "b", "c"]);
        }
        assert_eq!(parse("What now?").unwrap(), (Kind::Text, "What now?", Vec::new()));
        assert!(["", "yesno", "choice a,b"].iter().all(|line| parse(line).is_err()));
    }
}
