//! `ht`, which is all in `tau-cli`.

fn main() -> std::process::ExitCode {
    tau_cli::main()
}
