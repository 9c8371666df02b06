fn main() -> std::process::ExitCode {
    tau_mux::main()
}
