fn main() -> std::process::ExitCode {
    charlie_harness::main()
}
