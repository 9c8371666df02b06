//! `tau`, which is all in `tau-mux`.

fn main() -> std::process::ExitCode {
    tau_mux::main()
}
