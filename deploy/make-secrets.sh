#!/bin/sh
# Makes whichever of compose.yaml's passwords and tokens are missing, in the folder `secrets` beside this file.
set -eu
cd "$(dirname "$0")"

# Compose mounts each file as it is, for a user that only the container has. So the folder is private, and not its files.
mkdir -p secrets
chmod 700 secrets
cd secrets
umask 022

random() { head -c 32 /dev/urandom | base64 | tr '+/' '-_' | tr -d '=\n'; }
keep() { [ -s "$1" ] || { printf '%s\n' "$2" >"$1" && echo "made $PWD/$1"; }; }

keep postgres-password "$(random)"
keep store-url "postgresql://hustings:$(cat postgres-password)@postgres:5432/hustings"
keep grafana-password "$(random)"
for owner in organiser bot-search bot-greedy bot-random; do
    keep "$owner.token" "hustings_$(random)"
done
