//! The verb that pi's extension runs.

use clap::Args;

use super::args::json_input;
use super::hosts;
use crate::failure::{Failure, Outcome};
use crate::features::FEATURES;
use crate::output;
use crate::session::Session;
use crate::verb::{Group, verb};

pub const GROUP: Group = Group {
    title: "Agent integration",
    verbs: &[
        hosts::SETUP,
        verb!("bridge", bridge, "Serve pi's extension; the extension does this").examples(&["ht bridge --extension"]),
        hosts::MCP,
        hosts::HOOK,
    ],
};

#[derive(Args)]
struct Bridge {
    /// Print the extension's source instead
    #[arg(long)]
    extension: bool,
    /// Bring the tool's arguments on standard input into their current form instead
    #[arg(long, value_name = "TOOL", hide = true)]
    migrate: Option<String>,
}

fn bridge(session: &mut Session, Bridge { extension, migrate }: Bridge) -> Outcome {
    if let Some(tool) = migrate {
        let arguments = json_input("the arguments", "-")?;
        return output::print(tau_agent::pi::migrate(session.socket.clone(), FEATURES, &tool, arguments).to_string());
    }
    if extension {
        return output::print(tau_agent::pi::extension(&std::env::current_exe().map_err(Failure::error)?).trim_end());
    }
    tau_agent::pi::serve(session.socket.clone(), FEATURES).map_err(Failure::error)
}
