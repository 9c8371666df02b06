//! The pill with the session's use of its context, and its cost.

use std::sync::Mutex;

use serde_json::{Value, json};
use tau_protocol::config::{BridgeTicker, TickerFormat};

use super::Pill;
use crate::pi::{Call, Event};
use crate::{Agent, Context, Registry, Result, lock};

const PERCENT: &str = "ctx.getContextUsage().percent";

/// Summed from the session's entries, so that it holds after a resume and counts summaries too.
#[derive(Default)]
struct Totals {
    entries: usize,
    turns: u64,
    input: u64,
    output: u64,
    cost: f64,
}

pub(super) fn pill(agent: &Agent) -> Pill<'_> {
    let ticker = &agent.config.bridge.ticker;
    Pill { key: &ticker.key, icon: &ticker.icon, color: &ticker.color }
}

pub fn feature(registry: &mut Registry) {
    if registry.agent.config.bridge.ticker.enabled {
        for event in ["session_start", "turn_end", "session_compact", "session_tree", "model_select"] {
            registry.on(event, &[PERCENT], update);
        }
    }
}

fn update(context: &Context, event: &Event) -> Result<()> {
    let totals = context.state::<Mutex<Totals>>();
    let mut totals = lock(&totals);
    let wanted = Call::new("pluck", json!([null, ["message.role", "message.usage", "usage"], totals.entries]));
    let entries = context.pi()?.run(&wanted.link(json!([0]), Call::get("ctx.sessionManager.getEntries()")))?;
    for entry in entries.as_array().into_iter().flatten() {
        totals.entries += 1;
        totals.turns += u64::from(entry[0] == "assistant");
        totals.add(&entry[1]);
        totals.add(&entry[2]);
    }
    if totals.turns > 0 {
        pill(context).show(context, totals.text(&context.config.bridge.ticker, event[PERCENT].as_f64()));
    }
    Ok(())
}

impl Totals {
    fn add(&mut self, usage: &Value) {
        let count = |name: &str| usage[name].as_u64().unwrap_or(0);
        self.input += count("input") + count("cacheRead") + count("cacheWrite");
        self.output += count("output");
        self.cost += usage["cost"]["total"].as_f64().unwrap_or(0.0);
    }

    /// pi does not know the percentage just after a compaction.
    fn text(&self, settings: &BridgeTicker, percent: Option<f64>) -> String {
        let mut parts = match settings.format {
            TickerFormat::Compact => vec!["Pi".to_owned()],
            TickerFormat::Verbose => {
                vec![format!("pi · turn {} · {} in / {} out", self.turns, grouped(self.input), grouped(self.output))]
            }
        };
        let label = if settings.format == TickerFormat::Verbose { "ctx " } else { "" };
        parts.extend(percent.map(|percent| format!("{label}{percent:.0}%")));
        parts.extend(settings.cost.then(|| format!("${:.3}", self.cost)));
        parts.join(" · ")
    }
}

fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_formats_leave_out_what_is_unknown_or_unwanted() {
        let totals = Totals { entries: 9, turns: 3, input: 1_002_030, output: 80, cost: 0.0123 };
        let compact = BridgeTicker::default();
        assert_eq!(totals.text(&compact, Some(33.7)), "Pi · 34% · $0.012");
        assert_eq!(totals.text(&compact, None), "Pi · $0.012");
        let verbose = BridgeTicker { format: TickerFormat::Verbose, cost: false, ..compact };
        assert_eq!(totals.text(&verbose, Some(34.0)), "pi · turn 3 · 1,002,030 in / 80 out · ctx 34%");
    }
}
