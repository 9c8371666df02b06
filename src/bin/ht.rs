fn main() -> std::process::ExitCode {
    tau_cli::main()
}
