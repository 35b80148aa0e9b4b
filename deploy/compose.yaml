# Hustings with PostgreSQL, Prometheus, Grafana and three sample bots, for this machine alone.
# Run ./make-secrets.sh first. docs/deploying.md is the guide.
name: hustings

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local  # which rotates, as the default does not

x-bot: &bot
  <<: *confined
  image: hustings
  pull_policy: never  # it is built here; one from a registry would be a stranger's
  depends_on:
    hustings: { condition: service_healthy }
  environment:
    HUSTINGS_ADDRESS: hustings:50051
    HUSTINGS_TLS: "off"
    HUSTINGS_TOKEN_FILE: /run/secrets/token
  networks: [bots]
  mem_limit: 256m

services:
  hustings:
    <<: *confined
    image: hustings
    pull_policy: never
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [serve, /etc/hustings/ladder.toml]
    environment:
      HUSTINGS_STORE_FILE: /run/secrets/store-url
      HUSTINGS_PRESET_TOKENS: /run/secrets
      HUSTINGS_PUBLIC_ADDRESS: 127.0.0.1:50051
      HUSTINGS_INSECURE: "true"  # the ports below are published on loopback only
      HUSTINGS_DRAIN: 60s
    stop_grace_period: 90s  # longer than the drain
    secrets: [store-url, organiser.token, bot-search.token, bot-greedy.token, bot-random.token]
    volumes:
      - hustings:/var/lib/hustings
      - ./ladder.toml:/etc/hustings/ladder.toml:ro
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    networks: [bots, store, monitoring]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          from http.client import HTTPConnection;
          probes = HTTPConnection("127.0.0.1:8081"); probes.request("GET", "/readyz");
          answer = probes.getresponse(); print(answer.read().decode()); exit(answer.status != 200)
      interval: 10s
      timeout: 5s
      start_period: 60s
    mem_limit: 2g

  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    environment:
      POSTGRES_USER: hustings
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password]
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [store]
    healthcheck:
      # By TCP, since the server that sets the database up answers on the unix socket, and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hustings]
      interval: 5s
      start_period: 60s

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes:
      - prometheus:/prometheus
      - ./prometheus:/etc/prometheus:ro
    ports:
      - 127.0.0.1:9090:9090
    networks: [monitoring]

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/hustings.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    secrets: [grafana-password]
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports:
      - 127.0.0.1:3000:3000
    networks: [monitoring]

  bot-search:
    <<: *bot
    command: [bot, search]
    secrets: [{ source: bot-search.token, target: token }]

  bot-greedy:
    <<: *bot
    command: [bot, greedy]
    secrets: [{ source: bot-greedy.token, target: token }]

  bot-random:
    <<: *bot
    command: [bot, random]
    secrets: [{ source: bot-random.token, target: token }]

networks:
  bots:
  monitoring:
  store: { internal: true }  # it holds every deal, so no bot has a way to it

volumes:
  hustings:
  postgres:
  prometheus:
  grafana:

secrets:
  postgres-password: { file: secrets/postgres-password }
  store-url: { file: secrets/store-url }
  grafana-password: { file: secrets/grafana-password }
  organiser.token: { file: secrets/organiser.token }
  bot-search.token: { file: secrets/bot-search.token }
  bot-greedy.token: { file: secrets/bot-greedy.token }
  bot-random.token: { file: secrets/bot-random.token }
