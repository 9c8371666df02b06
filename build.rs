//! Link options for the two binaries.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // At a fixed address nothing is relocated at start-up, which saves each process a quarter of a megabyte and
    // each `ht` call the time to write it. The heap, the stack and libraries are still randomised.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
