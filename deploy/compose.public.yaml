# Goes after compose.yaml, and opens the bots' port to the world, with TLS. The other ports stay on loopback.
# It needs DOMAIN, and that name's certificate as secrets/fullchain.pem and secrets/privkey.pem.

x-bot: &bot
  environment:
    HUSTINGS_TLS: "on"
    HUSTINGS_TLS_NAME: ${DOMAIN:?set it to the name on the certificate}

services:
  hustings:
    environment:
      HUSTINGS_PUBLIC_ADDRESS: ${DOMAIN:?set it to the name on the certificate}:50051
      HUSTINGS_TLS_CERT: /run/secrets/fullchain.pem
      HUSTINGS_TLS_KEY: /run/secrets/privkey.pem
      HUSTINGS_INSECURE: "false"
    secrets: [fullchain.pem, privkey.pem]
    ports: !override
      - 50051:50051
      - 127.0.0.1:8080:8080

  bot-search: *bot
  bot-greedy: *bot
  bot-random: *bot

secrets:
  fullchain.pem: { file: secrets/fullchain.pem }
  privkey.pem: { file: secrets/privkey.pem }
