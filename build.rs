//! Link options for the two binaries, which make them start sooner and take less memory on Linux.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=link");
    if !variable("TARGET").ends_with("linux-gnu") {
        return;
    }
    // At a fixed address nothing is relocated at start-up, which saves each process a quarter of a megabyte and
    // each `ht` call the time to write it. The heap, the stack and libraries are still randomised.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // The kernel maps code in runs of 64 KiB or more, so what runs every day is kept together.
    if variable("PROFILE") == "release" && links_with_own_lld() {
        for binary in ["tau", "ht"] {
            println!("cargo::rustc-link-arg-bin={binary}=-T{}/link/{binary}.ld", variable("CARGO_MANIFEST_DIR"));
        }
    }
}

fn variable(name: &str) -> String {
    env::var(name).expect("cargo sets it")
}

/// GNU ld takes many minutes over the script, and mold cannot read it. Rust's own lld is the default on one target.
fn links_with_own_lld() -> bool {
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let is_chosen = env::var_os("RUSTC_LINKER").is_some() || flags.contains("link");
    let printed = Command::new(variable("RUSTC")).args(["--print", "target-libdir"]).output().expect("rustc runs");
    let lld = Path::new(String::from_utf8_lossy(&printed.stdout).trim()).with_file_name("bin/gcc-ld/ld.lld");
    variable("TARGET") == "x86_64-unknown-linux-gnu" && !is_chosen && lld.exists()
}
