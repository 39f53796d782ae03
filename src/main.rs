fn main() -> std::process::ExitCode {
    casejudge::main()
}
