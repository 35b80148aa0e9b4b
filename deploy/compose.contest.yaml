# Goes after compose.yaml and compose.public.yaml, and plays a ladder to which teams upload code.
# It needs contest.toml beside it, and the words that teams sign up with in secrets/join-code.

x-left-out: &left-out
  profiles: [samples]

services:
  hustings:
    command: [serve, /etc/hustings/contest.toml]
    environment:
      HUSTINGS_JOIN_CODE_FILE: /run/secrets/join-code
      HUSTINGS_MAX_TEAMS: "1000"
    secrets: [join-code]
    volumes:
      - ./contest.toml:/etc/hustings/contest.toml:ro
    ports: !override
      - 50051:50051
      - 8080:8080
    # For the sandbox, which makes namespaces and mounts a /proc of its own.
    security_opt: ["seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"]
    cpus: 2
    mem_limit: 12g  # for two builds at once, and the ratings of a thousand teams

  bot-search: *left-out
  bot-greedy: *left-out
  bot-random: *left-out

secrets:
  join-code: { file: secrets/join-code }
