//! Services, through plugins that are shell scripts.

use crate::support::*;

/// Notes its pid and every line that it gets. `t.hang` is answered only by a later `t.release`.
const PLUGIN: &str = r#"
echo $$ >> ~/starts
while read -r line <&3; do
    printf '%s\n' "$line" | cut -c -300 >> ~/heard
    id=${line#*\"id\":}; id=${id%%,*}
    case $line in
        *'"t.echo"'*) printf '{"id":%s,"result":%s}\n' "$id" "$line";;
        *'"t.hang"'*) held=$id;;
        *'"t.release"'*) printf '{"id":%s,"result":"released"}\n' "$held" "$id";;
        *'"t.fail"'*) echo "{\"id\":$id,\"error\":{\"code\":-32005,\"message\":\"no way\"}}";;
        *'"t.grumble"'*) echo "{\"id\":$id,\"error\":\"just words\"}";;
        *'"t.die"'*) echo 'last words' >&2; exit 7;;
        *'"t.last"'*) echo "{\"id\":$id,\"result\":\"bye\"}"; exit 0;;
        *'"t.babble"'*) echo 'not JSON';;
        *'"t.big"'*) printf '{"id":%s,"result":"' "$id"; head -c "$BYTES" /dev/zero | tr '\0' x; echo '"}';;
        *'"t.ask"'*) held=$id; echo '{"jsonrpc":"2.0","id":"mine","method":"system.ping"}';;
        *'"mine"'*) printf '{"id":%s,"result":%s}\n' "$held" "$line";;
    esac >&3
done
"#;
const METHODS: &str =
    r#"["t.echo", "t.hang", "t.release", "t.fail", "t.grumble", "t.die", "t.last", "t.babble", "t.big", "t.ask"]"#;
const CONFIG: &str = ".config/tau/config.toml";
const INTERRUPTED: i64 = -32009;

fn with_plugin(script: &str, settings: &str) -> Sandbox {
    let tau = Sandbox::new();
    tau.write(".config/tau/t.sh", script);
    tau.write(CONFIG, format!("[plugins.t]\ncommand = ['sh', 't.sh']\nmethods = {METHODS}\n{settings}"));
    tau.start();
    tau
}

fn info(tau: &Sandbox) -> Value {
    tau.get("service.list").as_array().unwrap().iter().find(|service| service["name"] == "t").unwrap().clone()
}

fn starts(tau: &Sandbox) -> Vec<u32> {
    tau.read("starts").lines().map(|pid| pid.parse().unwrap()).collect()
}

fn heard(tau: &Sandbox, text: &str) -> usize {
    tau.read("heard").matches(text).count()
}

/// A connection with call 1 waiting in the plugin.
fn hanging(tau: &Sandbox) -> Connection {
    let (mut connection, before) = (tau.connect(), heard(tau, "t.hang"));
    connection.request(1, "t.hang", json!({}));
    until_eq(|| heard(tau, "t.hang"), before + 1);
    connection
}

#[test]
fn a_plugin_starts_on_first_use_and_learns_who_calls() {
    let tau = with_plugin(PLUGIN, "");
    assert_eq!(info(&tau)["state"], "stopped");
    assert!(tau.ht("capabilities").contains("t.echo"));

    let request = tau.call("t.echo", json!({"word": "é\n"}));
    assert_eq!(request["params"], json!({"word": "é\n"}));
    let (origin, own) = (&request["origin"], std::process::id());
    assert_eq!(
        (&origin["pid"], &origin["from_pane"], &origin["surface_id"]),
        (&json!(own), &json!(false), &json!(null))
    );

    let folder = tau.mkdir("project");
    let pane = tau.spawn("--background --keep", "cd project; env -u HT_SURFACE ht call t.echo > ../answer");
    assert_eq!(pane.ht("wait --exit"), "0");
    let origin = &serde_json::from_str::<Value>(&tau.read("answer")).unwrap()["origin"];
    assert_eq!((&origin["surface_id"], &origin["from_pane"]), (&json!(pane.id), &json!(true)));
    assert_eq!((&origin["cwd"], &origin["workspace_id"]), (&json!(folder), &json!("ws:1")));

    assert_eq!(json!(starts(&tau)), json!([info(&tau)["pid"]]));
    assert_eq!(info(&tau)["approves"], false);
    tau.run("ht call t.other").fails_with("Unknown method: t.other");
}

#[test]
fn errors_pass_in_both_dialects_and_a_service_can_call_the_server() {
    let tau = with_plugin(PLUGIN, "");
    let mut connection = tau.connect();
    assert_eq!(connection.error("t.fail", json!({})), json!({"code": -32005, "message": "no way"}));
    assert_eq!(connection.error("t.grumble", json!({}))["message"], "just words");
    assert_eq!(connection.error("t.echo", json!([1]))["code"], -32602);
    assert_eq!(connection.exchange(r#"{"id":"a","method":"t.fail"}"#), json!({"id": "a", "error": "no way"}));
    assert_eq!(connection.call("t.ask", json!({}))["result"], "PONG");
}

#[test]
fn a_call_is_cancelled_when_its_caller_goes() {
    let tau = with_plugin(PLUGIN, "");
    drop(hanging(&tau));
    until_eq(|| heard(&tau, r#""method":"cancel""#), 1);
    let lines: Vec<Value> = tau.read("heard").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[1]["params"]["id"], lines[0]["id"]);
    assert_eq!(info(&tau)["calls"], 0);
}

#[test]
fn a_death_fails_the_calls_under_way_and_repeats_none() {
    let tau = with_plugin(&format!("sleep 600 & echo $! >> ~/children\n{PLUGIN}"), "");
    let mut waiting = hanging(&tau);
    tau.run("ht call t.die").fails_with("the service t ended (exited 7) during the call");
    assert_eq!(waiting.receive()["error"]["code"], INTERRUPTED);
    process::wait_for_end(tau.read("children").lines().next().unwrap().parse().unwrap());

    until_eq(|| starts(&tau).len(), 2);
    tau.get("t.echo");
    assert_eq!((heard(&tau, "t.die"), heard(&tau, "t.hang")), (1, 1));
    assert_eq!(std::fs::read_to_string(text(&info(&tau)["log_path"])).unwrap(), "last words\n");
}

#[test]
fn a_service_that_finishes_is_heard_out_and_starts_again_only_when_used() {
    let tau = with_plugin(PLUGIN, "");
    for round in 1..=5 {
        assert_eq!(tau.get("t.last"), "bye");
        until_eq(|| info(&tau)["state"].clone(), "stopped");
        assert_eq!(starts(&tau).len(), round);
    }
}

#[test]
fn a_service_that_keeps_failing_is_paused_and_reported() {
    let tau = with_plugin("echo $$ >> ~/starts; exit 3", "start = 'server'");
    until(|| tau.ht("health"), |report| report.contains("the service t ended (exited 3)"));
    assert!((6..=8).contains(&starts(&tau).len()), "{:?}", starts(&tau));
    tau.write(".config/tau/t.sh", PLUGIN);
    tau.ht("services restart t");
    tau.get("t.echo");
    assert_eq!(tau.get("system.health")["ok"], true);
}

#[test]
fn a_missing_program_is_named() {
    let tau = Sandbox::new();
    tau.write(CONFIG, "[plugins.t]\ncommand = ['~/absent']\nmethods = ['t.echo']");
    tau.start();
    tau.run("ht call t.echo").fails_with(&format!("cannot run {}", tau.path("absent")));
    tau.run("ht services stop absent").fails_with("there is no service absent");
}

#[test]
fn answers_may_be_long_but_one_that_cannot_be_read_fails_its_call() {
    let tau = with_plugin(PLUGIN, "env = { BYTES = '3000000' }");
    assert_eq!(text(&tau.get("t.big")).len(), 3_000_000);
    tau.run("ht call t.babble").fails_with("neither a request nor an answer");
    tau.get("t.echo");

    let tau = with_plugin(PLUGIN, "env = { BYTES = '17000000' }");
    tau.run("ht call t.big").fails_with("more than 16 MiB");
}

#[test]
fn an_upgrade_keeps_the_process_and_its_calls() {
    let tau = with_plugin(PLUGIN, "");
    let mut waiting = hanging(&tau);
    tau.upgrade();
    assert_eq!(tau.get("t.release"), "released");
    assert_eq!(waiting.receive()["result"], "released");
    assert_eq!(starts(&tau).len(), 1);

    tau.run("ht call t.die").fails_with("the service t ended");
    until_eq(|| starts(&tau).len(), 2);
}

#[test]
fn after_a_crash_the_old_process_ends_before_the_new_one_starts() {
    let stubborn = r#"
        for old in $(cat ~/starts); do grep -qs '^State:.[^Z]' /proc/$old/status && echo $old >> ~/doubled; done
        trap '' TERM; echo $$ >> ~/starts; exec sleep 600"#;
    let tau = with_plugin(stubborn, "start = 'server'");
    until_eq(|| starts(&tau).len(), 1);
    tau.crash();
    until_eq(|| starts(&tau).len(), 2);
    assert_eq!(tau.read("doubled"), "");
    tau.stop();
    process::wait_for_end(starts(&tau)[1]);
}

#[test]
fn a_stopping_server_cancels_calls_and_ends_its_services() {
    let tau = with_plugin(PLUGIN, "");
    let mut waiting = hanging(&tau);
    tau.stop();
    assert_eq!(waiting.receive()["error"]["message"], "the server is stopping");
    assert!(!process::is_alive(starts(&tau)[0]));
}

#[test]
fn stop_and_restart_by_name() {
    let tau = with_plugin(PLUGIN, "start = 'server'");
    let mut waiting = hanging(&tau);
    tau.ht("services restart t");
    assert!(text(&waiting.receive()["error"]["message"]).contains("was stopped"));
    tau.get("t.echo");
    tau.ht("services stop t");
    until(|| tau.ht("services"), |list| list.lines().any(|line| line.ends_with("plugin    stopped")));
    assert_eq!(starts(&tau).into_iter().map(process::is_alive).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn saving_the_configuration_starts_restarts_and_stops_plugins() {
    let tau = Sandbox::started();
    tau.write(".config/tau/t.sh", PLUGIN);
    let plugin = "[plugins.t]\ncommand = ['sh', 't.sh']\n";
    tau.write(CONFIG, plugin);
    until_eq(|| starts(&tau).len(), 1);
    tau.write(CONFIG, format!("{plugin}methods = ['t.echo']"));
    until_eq(|| starts(&tau).len(), 2);
    tau.write(CONFIG, format!("{plugin}methods = ['t.echo']\n[sidebar]\nwidth = 30"));
    tau.get("config.reload");
    tau.get("t.echo");
    assert_eq!(starts(&tau).len(), 2);

    let mistakes = [
        ("[plugins.u]\ncommand = 'sh t.sh'", "command is a list"),
        ("[plugins.u]\ncommand = ['sh']\nmethods = ['system.ping']", "one of tau's own methods"),
        ("[plugins.u]\ncommand = ['sh']\nmethods = ['u.a', 'u.a']", "listed again"),
        ("[plugins.u]\ncommand = ['sh']\napproves = true", "approves"),
        ("[plugins.screenshot]\ncommand = ['sh']", "built-in service"),
        ("[plugins.'../u']\ncommand = ['sh']", "not a plugin's name"),
    ];
    for (text, cause) in mistakes {
        tau.write(CONFIG, text);
        tau.run("ht call config.reload").fails_with(cause);
    }
    tau.get("t.echo");
    tau.write(CONFIG, "");
    process::wait_for_end(starts(&tau)[1]);
    tau.run("ht call t.echo").fails_with("Unknown method");
}

#[test]
fn a_plugin_cannot_approve_by_either_connection() {
    let approve = r#"read -r line <&3
        params='{"request_id":"req:1","value":"run"}'
        echo "{\"id\":1,\"method\":\"agent.ask_answer\",\"params\":$params}" >&3
        read -r line <&3; echo "$line" >> ~/heard
        "$HT_BINARY" call agent.ask_answer "$params" 2>> ~/heard; echo $? > ~/status; exec cat <&3"#;
    let tau = with_plugin(approve, "");
    let question = json!({"surface_id": "surface:1", "kind": "confirm-command", "title": "Run?", "body": "ls"});
    let mut asker = tau.connect();
    asker.begin(1, "agent.ask_user", question);
    asker.request(2, "t.hang", json!({}));
    until_eq(|| tau.read("status"), "3\n");
    assert!(tau.read("heard").starts_with(r#"{"id":1,"error""#), "{}", tau.read("heard"));
    assert_eq!(column(&tau.pending(), "request_id"), ["req:1"]);
}

#[test]
#[ignore = "needs Node"]
fn the_example_in_the_manual_works() {
    let manual = include_str!("../../docs/services.md");
    let block = |language: &str| manual.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let tau = Sandbox::new();
    tau.use_program("node");
    tau.write(CONFIG, block("toml"));
    tau.write(".config/tau/bells.mjs", block("js"));
    tau.start();
    assert_eq!(tau.ht("call bells.count"), "0");
    let pane = tau.spawn("", r"printf '\a'; until [ $(ht call bells.count) = 1 ]; do :; done; echo counted; cat");
    pane.wait_for_line("counted");
    until(|| tau.ht("sidebar --json"), |sidebar| sidebar.contains("bells"));
}
