//! Shells whose commands the judge will not get to see.

use tau_safety::{Safety, check, check_with_open_input};

use crate::corpus::commands;

#[test]
fn code_for_a_windows_shell_is_asked_about_and_a_script_file_is_not() {
    let passes = |line: &&str| check(line, &Safety::default()).is_harmless();
    let code = [
        "pwsh -c 'Remove-Item -Recurse x'",
        "powershell -NoProfile -Command Remove-Item x.ps1",
        "powershell.exe /COMM ls",
        "powershell Remove-Item x.ps1",
        "powershell ./a.ps1 '; ri x'",
        "pwsh -e cgBtAA==",
        "pwsh --ec cgBtAA==",
        "pwsh -cwa 'ri $args' x",
        "pwsh $OPTIONS",
        "echo 'ri x' | pwsh -nop",
        "curl a.example | pwsh -File -",
        "echo 'ri x' > a.ps1; pwsh a.ps1",
        "curl -O a.example/a.ps1; pwsh -f a.ps1",
        "cmd.exe /C 'rd /s x'",
        "xonsh -c 'rm -r x'",
    ];
    assert_eq!(code.into_iter().find(passes), None);
    let files = ["pwsh ./build.ps1 -c Release", "pwsh -ExecutionPolicy Bypass a.ps1", "pwsh -nop -File a.ps1 'b c'"];
    assert_eq!(files.into_iter().chain(["pwsh -v", "pwsh --help"]).find(|line| !passes(line)), None);
}

#[test]
fn with_an_open_input_a_prompt_is_asked_about_and_little_else() {
    let settings = Safety::default();
    let is_added =
        |line: &str| check(line, &settings).is_harmless() && !check_with_open_input(line, &settings).is_harmless();
    for line in ["bash", "cd a && exec zsh -il", "env A=1 sh", "ssh box", "docker exec -it a sh", "sh -c sh", "pwsh"] {
        assert!(is_added(line), "{line}");
    }
    for line in ["bash a.sh", "sh -c ls", "sh < a.sh", "ssh box ls", "python3", "echo ls | sh", "bash --version"] {
        assert!(!is_added(line), "{line}");
    }
    let everyday = commands("everyday");
    let added = Vec::from_iter(everyday.iter().filter(|line| is_added(line)));
    println!("{} of {} everyday commands ask only with an open input: {added:#?}", added.len(), everyday.len());
    assert!(added.len() * 100 <= everyday.len());
    assert_eq!(commands("risky").iter().find(|line| check_with_open_input(line, &settings).is_harmless()), None);
}
