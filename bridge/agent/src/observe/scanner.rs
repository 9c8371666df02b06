//! The sweeping light that pi shows while it works.

use serde_json::json;

use crate::Registry;

pub fn feature(registry: &mut Registry) {
    if !registry.agent.config.bridge.scanner.enabled {
        return;
    }
    registry.on("session_start", &[], |context, _| {
        let scanner = &context.config.bridge.scanner;
        let red = |frame| format!("\x1b[31m{frame}\x1b[39m");
        let frames: Vec<String> = frames(scanner.length.clamp(3, 32).into()).map(red).collect();
        let indicator = json!({"frames": frames, "intervalMs": scanner.interval_ms.max(16)});
        context.pi()?.post("ctx.ui.setWorkingIndicator", json!([indicator]));
        Ok(())
    });
}

/// The head goes there and back, and its two last places fade behind it.
fn frames(length: usize) -> impl Iterator<Item = String> {
    let period = 2 * (length - 1);
    let place = move |step: usize| (step % period).min(period - step % period);
    (period..2 * period).map(move |step| {
        let mut cells = vec!['─'; length];
        for (age, glyph) in [(2, '░'), (1, '▒'), (0, '█')] {
            cells[place(step - age)] = glyph;
        }
        cells.into_iter().collect()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_trail_follows_the_head_both_ways() {
        assert_eq!(super::frames(4).collect::<Vec<_>>(), ["█▒░─", "▒█──", "░▒█─", "─░▒█", "──█▒", "─█▒░"]);
    }
}
