verify:
  image: rust:1.95
  parallel: 2
  script:
    # CASEJUDGE_GIT is a CI/CD variable: the git URL of casejudge.
    - cargo install --locked --git "$CASEJUDGE_GIT" casejudge
    - casejudge verify --shard auto --junit verify.xml
  artifacts:
    when: always
    reports:
      junit: verify.xml
