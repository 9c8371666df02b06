//! `ht setup`, on files as people keep them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const SETTINGS: &str = "{\n\t// mine\n\t\"model\": \"opus\",\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{ \"hooks\": [{ \"type\": \"command\", \"command\": \"say done\" }] }\n\t\t]\n\t},\n\t\"env\": { \"KEY\": \"sk-secret\", \"N\": 1.50 }\n}\n";
const CONFIG: &str =
    "# mine\nmodel   = 'm1' # why\n\n[mcp_servers.other]\ncommand = \"x\"\n\n[tui]\nkey = 'sk-secret'\n# the end\n";

/// Each agent, with a file that its user has.
const FILES: [(&str, &str, &str); 5] = [
    // Claude Code cuts strings within an emoji.
    ("claude", ".claude.json", "{\n  \"cut\": [\"\\ud83d\", \"\\ude00\\ud83d\\ude00\", \"\\\\ud83d\"]\n}\n"),
    ("claude", ".claude/settings.json", SETTINGS),
    (
        "claude",
        ".claude.json",
        "{\n  \"z\": 1,\n  \"mcpServers\": {\n    \"other\": {}\n  },\n  \"a\": \"sk-secret\"\n}",
    ),
    ("codex", ".codex/hooks.json", "{\n  \"hooks\": {\n    \"Stop\": [{\"hooks\": []}]\n  }\n}\n"),
    ("codex", ".codex/config.toml", CONFIG),
];

#[test]
fn installing_twice_and_removing_gives_back_each_byte() {
    for (agent, file, plain) in FILES {
        for original in [plain.to_owned(), format!("\u{feff}{}", plain.replace('\n', "\r\n"))] {
            let tau = Sandbox::new();
            let path = tau.write(file, &original);
            assert!(tau.ht(&format!("setup {agent} --dry-run")).contains(&format!("Would change {path}\n  + ")));
            assert_eq!(tau.read(file), original);
            assert!(!tau.ht(&format!("setup {agent}")).contains("sk-secret"));
            let installed = tau.read(file);
            assert!(installed.contains(&built("ht")), "{installed}");
            assert_eq!(installed.replace("\r\n", "").contains('\n'), original == plain, "{installed:?}");
            assert!(tau.ht(&format!("setup {agent}")).starts_with("Nothing to change"));
            tau.ht(&format!("setup {agent} --remove"));
            assert_eq!(tau.read(file), original);
        }
    }
}

#[test]
fn an_update_names_the_new_ht_and_removal_leaves_no_file() {
    let tau = Sandbox::new();
    let files = FILES.map(|(_, file, _)| file).into_iter().chain([".pi/agent/extensions/tau.ts"]);
    let all = |options| ["pi", "claude", "codex"].map(|agent| tau.ht(&format!("setup {agent} {options}")));
    all("");
    let current: Vec<String> = files.clone().map(|file| tau.read(file)).collect();
    for file in files.clone() {
        tau.write(file, tau.read(file).replace(&built("ht"), "/old/ht"));
    }
    assert!(all("").iter().all(|shown| shown.contains("\n  ~ ") && !shown.contains("\n  + ")));
    assert_eq!(files.clone().map(|file| tau.read(file)).collect::<Vec<_>>(), current);
    all("--remove");
    assert_eq!(files.filter(|file| tau.home.join(file).exists()).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(all("--remove"), ["Nothing to change: it is not installed."; 3]);
}

#[test]
fn links_modes_and_the_agents_own_folders_are_respected() {
    let mut tau = Sandbox::new();
    let kept = tau.write("dotfiles/codex.toml", "mcp_servers = { other = { command = 'x' } }\n");
    fs::set_permissions(&kept, fs::Permissions::from_mode(0o640)).unwrap();
    tau.set_env("CODEX_HOME", tau.mkdir("elsewhere"));
    symlink(&kept, tau.path("elsewhere/config.toml")).unwrap();
    tau.ht("setup codex");
    assert!(
        tau.home.join("elsewhere/config.toml").is_symlink() && tau.read("dotfiles/codex.toml").contains(&built("ht"))
    );
    assert_eq!(fs::metadata(&kept).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(tau.ht("setup codex").starts_with("Nothing to change"));
}

#[test]
fn a_file_that_cannot_be_edited_safely_stops_everything() {
    for (agent, file, content, cause) in [
        ("claude", ".claude.json", "{\n\"a\": 1 \"b\": 2}", "line 2"),
        ("claude", ".claude.json", r#"{"mcpServers": {"ht": {"command": "htop"}}}"#, "another MCP server"),
        ("claude", ".claude/settings.json", r#"{"hooks": []}"#, "not an object"),
        ("claude", ".claude/settings.json", r#"{"hooks": {}, "hooks": {}}"#, "twice"),
        ("codex", ".codex/config.toml", "a = 1\nb = \n", "line 2"),
        ("codex", ".codex/config.toml", "[mcp_servers.ht]\nurl = 'x'\n", "another MCP server"),
        ("pi", ".pi/agent/extensions/tau.ts", "export default () => {};", "not tau's extension"),
        ("pi", ".pi/agent/extensions/ht-bridge/index.ts", "", "extensions/ht-bridge"),
        ("pi", ".pi/agent/extensions/mine.ts", "process.env.PI_HT_BRIDGE_TOOLS", "mine.ts"),
        ("pi", ".pi/agent/settings.json", r#"{"packages": [{"source": "../x/ht-bridge"}]}"#, "../x/ht-bridge"),
    ] {
        let tau = Sandbox::new();
        tau.write(file, content);
        let before = tau.run("find . -type f").ok();
        tau.run(&format!("ht setup {agent}")).fails_with(cause);
        assert_eq!((tau.read(file), tau.run("find . -type f").ok()), (content.to_owned(), before));
    }
}

#[test]
fn hooks_that_codex_has_switched_off_are_pointed_out() {
    let tau = Sandbox::new();
    for (features, is_off) in
        [("hooks = false", true), ("codex_hooks = false", true), ("hooks = true\ncodex_hooks = false", false)]
    {
        tau.write(".codex/config.toml", format!("[features]\n{features}\n"));
        assert_eq!(tau.sh("ht setup codex 2>&1").ok().contains("hooks is false"), is_off, "{features}");
    }
}
