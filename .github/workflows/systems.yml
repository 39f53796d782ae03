# What `.ci/run` cannot do on Linux: run on real Windows and macOS.
name: systems

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  portable:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable
      - run: cargo test --locked --lib
      - run: cargo build --locked
      - run: scripts/try-binary "target/debug/casejudge${{ runner.os == 'Windows' && '.exe' || '' }}"
