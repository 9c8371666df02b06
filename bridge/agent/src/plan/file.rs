//! A plan's Markdown file, which never leaves `.pi/plans`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use tau_protocol::files;
use tau_protocol::methods::plan::{Step, StepState};

use crate::text::one_line;
use crate::{Result, ensure};

const MAX_NAME_BYTES: usize = 80;

pub fn markdown(name: &str, steps: &[Step], detail: &str) -> String {
    let item = |step: &Step| {
        format!("- [{}] {}\n", if step.state == StepState::Done { 'x' } else { ' ' }, one_line(&step.title, 1000))
    };
    let text =
        format!("# {}\n\n{}\n{}", one_line(name, 200), steps.iter().map(item).collect::<String>(), detail.trim());
    format!("{}\n", text.trim_end())
}

/// Gives the file's path from `project`.
pub fn write(project: &Path, name: &str, markdown: &str) -> Result<PathBuf> {
    let relative = PathBuf::from(format!(".pi/plans/{}.md", stem(name)));
    let write = || {
        let root = project.canonicalize()?;
        for folder in [".pi", ".pi/plans"].map(|folder| root.join(folder)) {
            fs::create_dir_all(&folder)?;
            ensure!(folder.canonicalize()?.starts_with(&root), "{} is a link out of the project", folder.display());
        }
        Ok(files::put(&root.join(&relative), 0o666, |mut file| file.write_all(markdown.as_bytes()))?)
    };
    write().with_context(|| format!("cannot write {}", relative.display()))?;
    Ok(relative)
}

/// Letters of every script are kept, so that two plans named in one do not share a file.
fn stem(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.trim().trim_end_matches(".md").split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let joined = joined.trim_start_matches(['.', '-']);
    let stem = joined[..joined.floor_char_boundary(MAX_NAME_BYTES)].trim_end_matches(['.', '-']);
    if stem.is_empty() { "plan" } else { stem }.to_owned()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_name_is_one_visible_file() {
        let names = ["Add OAuth2 login!", "../../etc/passwd", "/abs/Plan.md", "..", "", "a\\b\0c", "План б"];
        assert_eq!(names.map(stem), ["add-oauth2-login", "etc-passwd", "abs-plan", "plan", "plan", "a-b-c", "план-б"]);
        assert_eq!(stem(&"é".repeat(500)).len(), 80);
    }

    #[test]
    fn links_do_not_lead_a_plan_out_of_the_project() {
        let (project, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (project, outside) = (project.path(), outside.path());
        symlink(outside, project.join(".pi")).unwrap();
        assert!(format!("{:#}", write(project, "a", "text").unwrap_err()).contains("a link out of the project"));

        fs::remove_file(project.join(".pi")).unwrap();
        fs::create_dir_all(project.join(".pi/plans")).unwrap();
        symlink(outside.join("a.md"), project.join(".pi/plans/a.md")).unwrap();
        assert_eq!(fs::read_to_string(project.join(write(project, "a", "text").unwrap())).unwrap(), "text");
        assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
    }
}
