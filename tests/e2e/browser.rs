//! Browser panes, on real Chromium and pages served from loopback.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use crate::support::*;

const FORM: &str = r#"<!doctype html><title>Shop</title><meta charset=utf-8>
<button id=big style="width:100%;height:150px" onclick="out.textContent = 'clicked ' + event.isTrusted; who.focus()">Big</button>
<h1>Order</h1><label>Name <input id=who></label><input id=gift type=checkbox aria-label=Gift>
<select id=size><option value=s>Small<option value=l>Large</select><button id=off disabled>Off</button>
<button id=ask onclick="out.textContent = confirm('Sure?')">Ask</button>
<a href=/next>Onward</a> <a id=blank href=/next?new target=_blank>Aside</a><p id=out>idle</p><p id=gone hidden>Secret</p>
<div style="height:3000px"></div>
<script>console.log('%s items', 3, {a: 1}); document.querySelectorAll = null; missing()</script>"#;

/// Its second frame is of another site, and so in another process.
const PARTS: &str = r#"<!doctype html><meta charset=utf-8><h1>Parts</h1>
<x-card><template shadowrootmode=open><p>Shadow <i>text</i></p><input aria-label=Deep>
<button onclick="this.after('pressed')"><slot></slot></button></template><b>Slotted</b></x-card>
<input type=password value=hunter2 placeholder=Key><p inert><input id=inert></p>
<label><input id=styled type=checkbox hidden>Styled</label>
<iframe id=near title=Near src=/inner?near style="border:9px solid;padding:20px"></iframe><div style="height:2000px"></div>
<iframe id=far title=Far></iframe><script>far.src = `//localhost:${location.port}/inner?far`</script>"#;
const INNER: &str = r#"<!doctype html><input aria-label=Word><div style="height:400px"></div>
<button onclick="this.textContent = 'Got ' + document.querySelector('input').value">Send</button>
<script>console.error('from ' + location.search)</script>"#;

/// Serves the form, and other pages at /next and /parts. Gives the address.
pub fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: String = lines.take_while(|line| !line.is_empty()).collect();
                let pages = [("next", "<title>Next</title>Second \x1b]2;page"), ("parts", PARTS), ("inner", INNER)];
                let found = pages.into_iter().find(|(path, _)| head.starts_with(&format!("GET /{path}")));
                let body = found.map_or(FORM, |(_, page)| page);
                write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nSet-Cookie: visit=1\r\n\r\n{body}")
            });
        }
    });
    address
}

fn family(pid: u32) -> Vec<u32> {
    [pid].into_iter().chain(process::children(pid).into_iter().flat_map(family)).collect()
}

#[test]
fn without_a_browser_one_message_says_what_to_install() {
    let tau = Sandbox::new();
    tau.write(".config/tau/config.toml", "[browser]\nprogram = \"no-such-browser\"\n");
    tau.start();
    tau.run("ht browser open").fails_with("Install Chromium or Chrome");
    tau.run("ht browser-split javascript:1+x").fails_with("is not an address");
    tau.run("ht browser click a").fails_with("no browser pane is open");
    assert_eq!((tau.surfaces().len(), &*tau.ht("list-browsers")), (1, "(none)"));
}

#[test]
#[ignore = "second tier"]
fn the_verbs_drive_a_page_and_return_its_data() {
    let (tau, site) = (Sandbox::started(), serve());
    let ht = |line: &str| tau.ht(&format!("browser {line}"));
    let fails = |line: &str, cause| tau.run(&format!("ht browser {line}")).fails_with(cause);
    let id = ht(&format!("open {site}"));
    ht("wait --load-state complete --selector '#out'");
    assert_eq!(ht(&format!("{id} get title")), "Shop");
    assert!(ht("console").starts_with("log  3 items {a: 1}"), "{}", ht("console"));
    assert!(ht("errors").starts_with("error  Uncaught ReferenceError: missing is not defined"), "{}", ht("errors"));

    let awkward = "'\"); alert(1) // é\\";
    tau.call("browser.fill", json!({"selector": "#who", "text": awkward}));
    ht("type '#who' '+1 B'");
    ht("press Backspace");
    assert_eq!(ht("get value '#who'"), format!("{awkward}+1 "));
    ht("fill '#who'");
    ht("select '#size' Large");
    ht("check '#gift'");
    assert_eq!(ht("eval '[who.value, size.value, await gift.checked].join()'"), ",l,true");
    assert_eq!(tau.call("browser.eval", json!({"script": "Promise.resolve({n: 1})"})), json!({"n": 1}));
    let nested = tau.call("browser.eval", json!({"script": "({all: document.getElementsByTagName('h1')})"}));
    assert_eq!(nested, json!({"all": ["<h1>Order</h1>"]}));
    assert_eq!([ht("is visible '#gone'"), ht("is enabled '#off'"), ht("get count button")], ["false", "false", "3"]);
    fails("click '#off'", "disabled");
    fails("click '#none'", "no element matches");
    fails("click 'a\"); x'", "not a CSS selector");
    fails("eval 'nope()'", "nope is not defined");
    assert_eq!(tau.run("ht browser wait --text Secret --timeout-ms 50").status, Some(2));
    ht("click '#ask'");
    assert_eq!(ht("get text '#out'"), "false");
    ht("dialog");
    ht("click '#ask'");
    ht("wait --function '() => out.textContent == \"true\"'");
    ht("scroll --dy 500");
    assert_eq!(ht("eval scrollY"), "500");
    let picture = tau.run("ht browser screenshot --full-page --output page.png --json").json();
    assert!(
        picture["height"].as_u64() > Some(3000) && std::fs::read(tau.path("page.png")).unwrap().starts_with(b"\x89PNG")
    );

    let snapshot = ht("snapshot");
    assert!(snapshot.contains("- checkbox \"Gift\" [checked]") && !snapshot.contains("Secret"), "{snapshot}");
    let link = snapshot.lines().find(|line| line.contains("link \"Onward\"")).unwrap().rsplit(' ').next().unwrap();
    ht(&format!("click {link}"));
    ht("wait --url-contains /next --load-state load");
    assert_eq!([ht("get text"), ht("errors")], ["Second \\u{1b}]2;page", "(none)"]);
    fails(&format!("click {link}"), "take a new snapshot");
    ht("back");
    ht("wait --selector '#blank'");
    ht("click '#blank'");
    ht("wait --url-contains 'next?new'");
    until(|| ht("history"), |history| history.contains("/next  Next"));

    ht("addscript 'setTimeout(() => { console.log(`stuck`); for (;;); })'");
    until(|| ht("console"), |console| console.contains("stuck"));
    ht("reload");
    ht("wait --text Second --load-state load --timeout-ms 30000");

    ht("cookie-set kept 2 --domain 127.0.0.1 --http-only");
    assert_eq!([ht("cookie-capture"), ht("eval document.cookie")], ["kept=2; visit=1", "visit=1"]);
    tau.write("jar.txt", ht("cookie-export --format netscape"));
    assert_eq!([ht("cookie-delete 127.0.0.1 kept"), ht("cookie-delete 127.0.0.1 kept")], ["OK", "NOT_FOUND"]);
    ht("cookie-import jar.txt");

    let processes = family(tau.service_pid("browser"));
    assert!(processes.len() > 3, "{processes:?}");
    ht("close");
    processes.into_iter().for_each(process::wait_for_end);
    assert_eq!(tau.surfaces().len(), 1);
    assert!(!std::fs::exists(tau.path(".config/chromium")).unwrap());
    assert_eq!(column(&tau.get("browser.cookie_list"), "name"), ["kept", "visit"]);
}

#[test]
#[ignore = "second tier"]
fn frames_and_shadow_roots_are_read_and_driven_and_a_hidden_page_rests() {
    let (tau, site) = (Sandbox::started(), serve());
    let ht = |line: &str| tau.ht(&format!("browser {line}"));
    let fails = |line: &str, cause| tau.run(&format!("ht browser {line}")).fails_with(cause);
    ht(&format!("open {site}/parts"));
    ht("wait --selector '#far >>> button' --load-state load");
    until(|| ht("errors"), |errors| errors.contains("from ?near") && errors.contains("from ?far"));
    let snapshot = ht("snapshot");
    let bare: Vec<_> = snapshot.lines().map(|line| line.split(" @e").next().unwrap()).collect();
    let expected = r#"- heading "Parts" [level=1]
- paragraph "Shadow text"
- textbox "Deep"
- button "Slotted"
- textbox "Key" [type=password] value="•••••••"
- text "Styled"
- iframe "Near"
  - textbox "Word"
  - button "Send"
- iframe "Far"
  - textbox "Word"
  - button "Send""#;
    assert_eq!(bare.join("\n"), expected);
    let reference = |line: usize| snapshot.lines().nth(line).unwrap().rsplit(' ').next().unwrap();
    ht(&format!("fill {} distant", reference(10)));
    ht(&format!("click {}", reference(11)));
    ht("wait --text 'Got distant'");
    ht("type '#near >>> input' close");
    ht("click '#near >>> button'");
    ht("click button");
    ht("check '#styled'");
    ht("fill 'x-card >>> input' deep");
    fails("fill '#inert' astray", "cannot take the focus");
    fails("click '[aria-label=Word]'", "to look in a frame");
    assert_eq!(ht(&format!("get value {}", reference(2))), "deep");
    assert_eq!(ht("get text"), "Parts\nShadow text\nSlottedpressed\nStyled\nGot close\nGot distant");
    ht("find 'got DISTANT'");
    tau.focused().wait_for("[distant_____]");
    assert_eq!(ht(r#"eval '"\x9b31m"' --json"#), r#""\u009b31m""#);

    // The title shows without a call to the page, which would wake it.
    let watch = "let drawn; (function draw() { drawn = Date.now(); requestAnimationFrame(draw) })(); \
                 setInterval(() => document.title = Date.now() - drawn > 500 ? 'still' : 'moving', 50)";
    tau.call("browser.addscript", json!({"script": watch}));
    let title = || tau.get("browser.list")[0]["title"].as_str().unwrap().to_owned();
    until_eq(title, "still");
    // A call wakes it for two seconds, which a busy machine can miss.
    until(|| (ht("screenshot --output awake.png"), title()), |(_, title)| title == "moving");
    until_eq(title, "still");
    let _terminal = tau.attach();
    until_eq(title, "moving");
}

#[test]
fn the_server_tells_when_a_pane_is_on_a_screen() {
    let tau = Sandbox::started();
    let mut events = tau.events();
    let mut next = || {
        let event = events.event("surface.visibility");
        format!("{} {}", event["surface_id"].as_str().unwrap(), event["visible"])
    };
    let mut terminal = tau.attach();
    assert_eq!(next(), "surface:1 true");
    assert_eq!(tau.get("surface.list")[0]["visible"], true);
    tau.ht("new-workspace");
    assert_eq!(BTreeSet::from([next(), next()]), ["surface:1 false", "surface:2 true"].map(str::to_owned).into());
    terminal.detach();
    assert_eq!(next(), "surface:2 false");
}

#[test]
#[ignore = "second tier"]
fn the_pane_shows_text_and_outlives_the_browser_and_the_server() {
    let (tau, site) = (Sandbox::started(), serve());
    let terminal = tau.attach_sized(160, 40);
    tau.ht("browser open-split");
    terminal.wait_for("about:blank");
    terminal.enter(&format!("\x0c{site}"));
    terminal.wait_until(|screen| ["Order", "[Small ▾]", " 1 error"].iter().all(|text| screen.contains(text)));
    terminal.send("\t\r");
    terminal.wait_for("clicked true");
    terminal.send("\tAda");
    terminal.wait_for("[Ada___");
    terminal.send("\x05");
    terminal.wait_for("missing is not defined");
    tau.ht("browser addscript 'console.log(`word `.repeat(20) + `ending`)'");
    terminal.wait_for("word ending");
    terminal.send("\t\t\t\t\t\r");
    terminal.wait_until(|screen| screen.contains("Second  ]2;page") && screen.contains(" 0 errors"));
    terminal.send("\x1b[1;3D");
    terminal.wait_for("Order");

    process::kill(process::children(tau.service_pid("browser"))[0]);
    terminal.wait_for("The page has crashed");
    terminal.send("\x12");
    terminal.wait_for("Order");
    tau.crash();
    until(|| tau.run("ht browser get title").stdout, |title| title == "Shop\n");
    terminal.wait_for("Order");
    let processes = family(tau.service_pid("browser"));
    tau.ht("close-surface");
    processes.into_iter().for_each(process::wait_for_end);
}

#[test]
#[ignore = "second tier"]
fn the_pane_shows_a_picture_that_takes_clicks_keys_and_the_wheel() {
    let (tau, site) = (Sandbox::started(), serve());
    let mut terminal = tau.attach_with(TerminalOptions { kitty_graphics: true, ..Default::default() });
    until(|| terminal.has_received("\x1b_Ga=d"), |&is_known| is_known);
    tau.ht(&format!("browser open {site}"));
    terminal.wait_until(|screen| screen.contains("▒▒▒▒") && screen.contains(" 1 error"));
    terminal.detach();
    let mut plain = tau.attach();
    plain.wait_for("Order");
    plain.detach();
    let terminal = tau.attach_with(TerminalOptions { kitty_graphics: true, ..Default::default() });
    terminal.wait_until(|screen| screen.contains("▒▒▒▒") && screen.contains("^T text"));
    terminal.send("\x1b[<0;45;6M\x1b[<0;45;6m");
    tau.ht("browser wait --text 'clicked true'");
    terminal.send("Hi!");
    until_eq(|| tau.ht("browser get value '#who'"), "Hi!");
    tau.ht("browser addscript 'ondblclick = () => document.title = `twice`'");
    until(
        || {
            terminal.send("\x1b[<0;45;18M\x1b[<0;45;18m".repeat(2));
            tau.ht("browser get title")
        },
        |title| title == "twice",
    );
    terminal.send("\x1b[<65;45;6M");
    tau.ht("browser wait --function 'scrollY > 0'");
    terminal.send("\x14");
    terminal.wait_until(|screen| screen.contains("[Hi!___") && !screen.contains("▒"));
    terminal.send("\x11");
    until(|| tau.surfaces().len(), |&count| count == 1);
}
