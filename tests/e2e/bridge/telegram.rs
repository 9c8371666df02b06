//! The gate, answered from the phone.

use super::{Rig, assert_has};
use crate::support::bot_api::{ANN, BotApi};

#[test]
#[ignore = "second tier"]
fn pi_is_blocked_by_the_gate_until_the_telegram_button_is_pressed() {
    let api = BotApi::start();
    let rig = Rig::start(|tau| api.configure(tau, &format!("users = [{ANN}]")));
    rig.tau.write("victim/file", "precious");
    rig.bash("rm -rf victim # first");
    api.press(&api.wait_for("rm -rf victim # first"), "Refuse");
    assert_has(&rig.result(), "the user refused it");
    rig.settle();

    rig.bash("rm -rf victim # second");
    api.press(&api.wait_for("rm -rf victim # second"), "Approve…");
    let confirming = api.wait_for("rm -rf victim # second\nRun exactly this?");
    rig.terminal.wait_for("1 question");
    assert_eq!(rig.tau.read("victim/file"), "precious");
    api.press(&confirming, "Run it");
    let result = rig.result();
    assert!(!rig.tau.home.join("victim").exists(), "{result}");
    api.wait_for("✓ Approved by Ann");
}
