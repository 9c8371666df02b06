//! The exported page and its server.

use std::io::{Read, Write};
use std::net::TcpStream;

use tau_transcript::page::serve::Server;

use crate::chromium::Chromium;
use crate::support::*;

fn export(log: &Log) -> String {
    let mut page = Vec::new();
    tau_transcript::page::export(&log.open(), &mut page).unwrap();
    String::from_utf8(page).unwrap()
}

fn rows(log: &Log) -> Vec<Value> {
    let page = export(log);
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script").unwrap().0;
    serde_json::from_str::<Value>(data).unwrap()["update"]["rows"].as_array().unwrap().clone()
}

fn serve(log: &Log) -> String {
    let server = Server::bind(&log.path, None, Default::default(), &log.home.path().join("no-server"), 0).unwrap();
    let url = server.url().unwrap();
    std::thread::spawn(move || server.run());
    url
}

fn get(url: &str) -> String {
    let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let (mut connection, mut response) = (TcpStream::connect(host).unwrap(), String::new());
    write!(connection, "GET /{path} HTTP/1.1\r\nHost: {host}\r\n\r\n").unwrap();
    connection.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn the_pane_and_the_page_show_the_same_rows() {
    let log = Log::varied();
    let (rows, mut pane) = (rows(&log), log.pane(120, 200));
    pane.press("g");
    assert_eq!(rows.len(), log.open().entries().len());
    // A lone subagent's Activity stands for its call.
    for row in rows.iter().filter(|row| row["shape"] != "call" || row["opens"] == "fold") {
        let notes = row["notes"].as_array().into_iter().flatten().map(|note| &note[1]);
        for text in [&row["title"], &row["detail"]].into_iter().chain(notes).filter_map(Value::as_str) {
            assert!(pane.selection().contains(text), "{text} is not in {}", pane.selection());
        }
        let copy = row["copy"].as_u64().map_or(&row["copy"], |block| &row["blocks"][block as usize]["text"]);
        assert_eq!(pane.copies("y"), copy.as_str().unwrap());
        pane.press(if row["shape"] == "activity" && row["opens"] == "fold" { "\nj" } else { "j" });
    }
}

#[test]
fn a_sessions_markup_stays_text_in_the_page() {
    let log = Log::hostile();
    assert_eq!((export(&log).matches("</script").count(), export(&log).contains("<!--")), (2, false));
    let html = rows(&log)[2]["blocks"][0]["html"].as_str().unwrap().to_owned();
    for active in ["<script", "<img", "<b>", "href=\"j", "href=\"J", "\" onclick"] {
        assert!(!html.contains(active), "{active} in {html}");
    }
    assert!(html.contains("&lt;b&gt;inline") && html.contains("Image: c</a>"), "{html}");
}

#[test]
fn the_server_needs_its_token_and_previews_only_files_under_the_sessions_directory() {
    let log = Log::varied();
    let (url, home) = (serve(&log), log.home.path());
    std::fs::write(home.join("project/a b.txt"), "inside").unwrap();
    std::fs::write(home.join("project/run.ps1"), "inside").unwrap();
    std::fs::write(home.join("secret"), "outside").unwrap();
    std::os::unix::fs::symlink(home.join("secret"), home.join("project/link")).unwrap();
    assert!(url.starts_with("http://127.0.0.1:") && get(&url).starts_with("HTTP/1.1 200"));
    let bare = &url[..url.len() - 33];
    for wrong in ["", "updates", "0/updates", "/file?path=a+b.txt"] {
        assert!(get(&format!("{bare}{wrong}")).starts_with("HTTP/1.1 403"));
    }
    for inside in ["a+b.txt", "./a%2520b.txt:12", "run.ps1:3:1"] {
        assert!(get(&format!("{url}file?path={inside}")).contains("inside"), "{inside}");
    }
    for outside in
        ["../secret", "link", "run.ps12", "secret&base=..", "%2e%2e/secret", home.join("secret").to_str().unwrap()]
    {
        assert!(get(&format!("{url}file?path={outside}")).contains("is not a file under"), "{outside}");
    }
    assert!(get(&format!("{url}updates?child={}", log.path.display())).contains("is not a child of this session"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_in_chromium_exported_and_served() {
    let mut browser = Chromium::start();
    an_export_works_by_keyboard(&mut browser);
    a_hostile_session_stays_inert(&mut browser);
    nothing_reorders_the_text(&mut browser);
    a_served_page_follows_the_session(&mut browser);
}

fn open_export(browser: &mut Chromium, log: &Log) {
    let path = log.home.path().join("page.html");
    std::fs::write(&path, export(log)).unwrap();
    browser.open(&format!("file://{}", path.display()));
}

#[track_caller]
fn assert_nothing_was_requested(browser: &Chromium) {
    let requests = browser.heard("Network.requestWillBeSent");
    let urls = requests.iter().map(|request| request["request"]["url"].as_str().unwrap());
    let urls: Vec<_> = urls.filter(|url| !url.starts_with("data:")).collect();
    assert!(matches!(urls[..], [page] if page.ends_with("/page.html")), "{urls:?}");
    // A request that the page's policy stopped would be logged.
    assert_eq!([browser.heard("Log.entryAdded"), browser.heard("Runtime.exceptionThrown")].concat(), [&Value::Null; 0]);
}

fn an_export_works_by_keyboard(browser: &mut Chromium) {
    let log = Log::varied();
    open_export(browser, &log);
    let keys: Vec<_> = log.open().entries().iter().map(|entry| entry.key.clone()).collect();
    assert_eq!(browser.eval("$$('.row').map((row) => row.dataset.key)"), json!(keys));

    browser.keys("j\n");
    browser.wait("$('dialog[open]')?.innerText.includes('You are terse.')");
    browser.keys("ry");
    browser.wait("$('#toast').textContent === 'Copied'");
    let text = &log.entries()[0]["text"];
    assert_eq!([&browser.eval("$('.raw').textContent"), &browser.eval("navigator.clipboard.readText()")], [text; 2]);
    browser.keys("\x1b");
    browser.wait("!$('dialog') && document.activeElement.textContent.startsWith('System prompt')");

    browser.keys("jjj\nj\n");
    browser.wait("$('.call .token-keyword')?.textContent === 'def'");
    browser.keys("j\n");
    assert_eq!(browser.eval("$$('.call .code')[1].textContent.split('\\n').length"), 400);
    browser.keys("o");
    assert_eq!(browser.eval("$$('dialog h1').length"), 450);
    browser.keys("\x1b");

    browser.eval("$$('.activity > .own .head')[1].click(); press('test them')");
    browser.wait("$('.reader').innerText.includes('out of time') && !$('dialog').innerText.includes('child')");
    browser.eval("press('Close'); $('.citation').click()");
    assert_eq!(browser.eval("[$('.found').textContent, $$('.citation').length]"), json!(["[1] Paper", 1]));
    browser.keys("\x1b");

    let background = "getComputedStyle(document.body).backgroundColor";
    let light = browser.eval(background);
    browser.keys("t");
    assert_ne!(browser.eval(background), light);
    let phone = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": true});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    assert_eq!(browser.eval("document.documentElement.scrollWidth"), 360);
    assert_nothing_was_requested(browser);
}

fn a_hostile_session_stays_inert(browser: &mut Chromium) {
    open_export(browser, &Log::hostile());
    browser.eval("$$('.head').forEach((head) => head.click()); $$('a:not([href])').forEach((link) => link.click())");
    let active = "[window.ran ?? 0, $$('img, b, [onclick]').length, $$('a[href]:not([href^=https])').length]";
    assert_eq!(browser.eval(active), json!([0, 0, 0]));
    assert_eq!(browser.eval("$('#rows').innerText.includes('<script>window.ran=1</script>')"), true);
    assert_nothing_was_requested(browser);
}

fn nothing_reorders_the_text(browser: &mut Chromium) {
    let (mut log, bad) = (Log::new(), "a\u{202e}b\u{2066}c");
    log.user(bad);
    log.say(&format!("{bad} &#x202e; [{bad}](https://a.invalid/{bad})\n\n```\n{bad}\n```"));
    log.tool(bad, json!({"path": bad}), bad, json!({}));
    open_export(browser, &log);
    browser.eval("$$('.activity .head').forEach((head) => head.click()); $$('.call .head')[0]?.click()");
    browser.eval("press('Full screen')");
    browser.keys("r");
    let shown = browser.eval("document.title + $$('#top, #rows, dialog').map((part) => part.innerHTML)");
    let shown = shown.as_str().unwrap();
    assert!(shown.contains("class=\"raw\">a\u{fffd}b\u{fffd}c"), "{shown}");
    assert!(!shown.contains(['\u{202e}', '\u{2066}']), "{shown}");
}

fn a_served_page_follows_the_session(browser: &mut Chromium) {
    let (mut log, mut child) = (Log::varied(), Log::new());
    let home = log.home.path().to_owned();
    child.user("the child's prompt");
    std::fs::copy(&child.path, home.join("child.jsonl")).unwrap();
    std::fs::create_dir(home.join("project/sub")).unwrap();
    std::fs::write(home.join("project/sub/one.txt"), "the child's file").unwrap();
    let url = serve(&log);
    browser.open(&url);
    browser.wait("$('.activity')");
    browser.eval("$$('.activity > .own .head')[1].click(); $('dialog a[data-file]').click()");
    browser.wait("$$('dialog')[1]?.innerText.includes(\"the child's file\")");
    browser.keys("\x1b");
    browser.eval("$$('dialog').forEach((dialog) => dialog.close())");

    let before = log.leaf.clone();
    log.reply(json!([call("c", "bash", json!({"command": "make"}))]));
    browser.wait("$$('.activity').length === 3");
    browser.eval("$$('.activity > .own .head')[2].focus()");
    browser.keys("\nj\n");
    log.result("c", "all built", json!({}));
    browser.wait("$('#rows').innerText.includes('all built') && document.activeElement.closest('.call')");
    log.leaf = before;
    log.user("another way");
    browser.wait("$$('.activity').length === 2 && $$('.row').at(-1).innerText.includes('another way')");

    browser.open(&format!("{url}?child={}", home.join("child.jsonl").display()));
    browser.wait("$('#rows').innerText.includes(\"the child's prompt\")");
}

#[test]
fn a_long_session_is_exported_whole_in_order_and_inert() {
    let mut log = Log::new();
    // Of many lengths, so that the markup meets the end of a buffer at every place.
    let command = |number: usize| format!("{number}{}", "\n</script><!--\u{9b}".repeat(number % 500));
    for number in 0..1100 {
        log.message(json!({"role": "bashExecution", "command": "x", "output": command(number), "exitCode": 0}));
    }
    let (transcript, mut page) = (log.open(), Vec::new());
    tau_transcript::page::export(&transcript, &mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script").unwrap().0;
    assert!(!data.contains("<!--") && !data.contains('\u{9b}'));
    let data: Value = serde_json::from_str(data).unwrap();
    let calls = &data["update"]["rows"].as_array().unwrap()[1..];
    assert!(calls.iter().map(|row| row["blocks"][1]["text"].as_str().unwrap()).eq((0..1100).map(command)));

    let mut full_disk = vec![0_u8; 1 << 20];
    assert!(tau_transcript::page::export(&transcript, &mut full_disk[..]).is_err());
}
