//! The `ht_browser_*` tools, called by pi.

use super::{Rig, assert_has};
use crate::support::*;

#[test]
#[ignore = "second tier"]
fn pi_opens_a_page_sees_its_error_and_acts_on_it() {
    let (rig, site) = (Rig::start(|_| {}), crate::browser::serve());
    let call = |tool, arguments| {
        let result = rig.call(tool, arguments);
        rig.settle();
        result
    };
    assert_has(&call("ht_browser_read", json!({})), "you have no browser pane");
    assert_has(&call("ht_browser_open", json!({"url": site})), "browser:2 shows");
    call("ht_browser_wait", json!({"text": "Order"}));
    assert_has(&call("ht_browser_read", json!({"what": "errors"})), "missing is not defined");
    assert_eq!(rig.tau.focused().id, "surface:1");

    let snapshot = call("ht_browser_read", json!({}));
    let button = snapshot.lines().find(|line| line.contains("button \"Big\"")).unwrap().rsplit(' ').next();
    assert_has(&call("ht_browser_act", json!({"action": "click", "selector": button})), "Console errors: 1");
    assert_eq!(call("ht_browser_eval", json!({"script": "out.textContent"})), "\"clicked true\"");
    assert_has(&call("ht_browser_navigate", json!({"url": format!("{site}/next")})), "/next");

    let elsewhere = Sandbox::new();
    let secret = elsewhere.write("secret.txt", "FAR='hunter2'");
    assert_has(&call("ht_browser_navigate", json!({"url": secret})), "only files in its directory");
    let scripts = format!("<script src='{secret}'></script><script src=own.js></script>");
    rig.tau.write(
        "own page.html",
        format!("Mine{scripts}<iframe src='{secret}'></iframe><a href=other.txt target=_blank>Next</a>"),
    );
    rig.tau.write("own.js", "NEAR='own'");
    rig.tau.write("other.txt", "Other file");
    call("ht_browser_navigate", json!({"url": "./own page.html"}));
    call("ht_browser_wait", json!({"selector": "a"}));
    assert_eq!(call("ht_browser_eval", json!({"script": "[window.NEAR, window.FAR].join()"})), "\"own,\"");
    // A new service loads the page again, before the agent's next call.
    process::kill(rig.tau.service_pid("browser"));
    let eval = r#"ht call browser.eval '{"script": "document.links[0] && [NEAR, window.FAR].join()", "surface_id": "browser:2"}'"#;
    let again = until(|| rig.tau.run(eval).stdout, |seen| seen.contains("own,"));
    assert!(!again.contains("hunter2"), "{again}");
    let text = call("ht_browser_read", json!({"what": "text"}));
    assert!(text.starts_with("Mine") && !text.contains("hunter2"), "{text}");
    call("ht_browser_act", json!({"action": "click", "selector": "a"}));
    assert_has(&call("ht_browser_wait", json!({"text": "Other file"})), "other.txt");

    // A side session has a copy of the conversation, and not the pane.
    rig.tau.write("prompts/aside", json!(["ht_browser_close", {}]).to_string());
    rig.terminal.slash("/btw aside");
    let told = || rig.model.turns().into_iter().rfind(|turn| turn.prompt() == "aside")?.tool_results.pop();
    assert_has(&until(told, Option::is_some).unwrap(), "you have no browser pane");
    rig.tau.focused().ht("close-surface");
    rig.tau.pane("surface:1").ht("focus-surface");
    call("ht_browser_close", json!({}));
    assert_eq!(rig.tau.surfaces(), ["surface:1"]);
}
