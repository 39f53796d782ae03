name: problems

on: [push, pull_request]

jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      # CASEJUDGE_GIT is a repository variable: the git URL of casejudge.
      - run: rustup update stable && cargo install --locked --git "$SOURCE" casejudge
        env:
          SOURCE: ${{ vars.CASEJUDGE_GIT }}
      - run: casejudge verify
