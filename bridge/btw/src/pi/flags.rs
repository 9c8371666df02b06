//! The options of a pi that its side sessions inherit.

use std::path::Path;

/// Without these a side session would have other tools or instructions than its parent, and perhaps more access. The
/// model is in the session file, and `--api-key` is a secret.
const SWITCHES: &str = "--no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns \
    --no-prompt-templates -np --no-themes --no-context-files -nc --approve -a --no-approve -na --offline";
const WITH_TEXT: &str = "--tools -t --exclude-tools -xt --models --tui-mode --use-theme";
/// The value may be a path.
const WITH_PATH: &str =
    "--extension -e --skill --prompt-template --theme --system-prompt --append-system-prompt --session-dir";

/// `started_in` is where relative paths begin, which a resumed session's directory need not be.
pub fn inherited(arguments: &[String], started_in: &Path) -> Vec<String> {
    let mut kept = Vec::new();
    let mut arguments = arguments.iter();
    while let Some(flag) = arguments.next().filter(|flag| *flag != "--") {
        let is_in = |list: &str| list.split(' ').any(|known| known == flag);
        if is_in(SWITCHES) {
            kept.push(flag.clone());
        } else if (is_in(WITH_TEXT) || is_in(WITH_PATH))
            && let Some(value) = arguments.next()
        {
            let path =
                Some(started_in.join(value)).filter(|path| is_in(WITH_PATH) && !value.is_empty() && path.exists());
            kept.extend([flag.clone(), path.map_or_else(|| value.clone(), |path| path.display().to_string())]);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_and_extensions_are_inherited_and_prompts_and_secrets_are_not() {
        let given = "--api-key k -t src -ne -e src/lib.rs -e builtin:mcp --session old -c hello -- -nt";
        let folder = env!("CARGO_MANIFEST_DIR");
        let kept = inherited(&Vec::from_iter(given.split(' ').map(String::from)), Path::new(folder));
        assert_eq!(kept, ["-t", "src", "-ne", "-e", &format!("{folder}/src/lib.rs"), "-e", "builtin:mcp"]);
    }
}
