#!/usr/bin/env bash
# Generates the passwords of a Compose lab, each only if it is not there yet.
# PostgreSQL and Grafana read theirs as users of their own, so the files are open to all. What
# keeps them secret is that each folder is a volume which only its readers mount.
set -euo pipefail
grafana=${3:?usage: make-secrets.sh SUPERUSER_FOLDER DATABASE_FOLDER GRAFANA_FOLDER}
roles=("$1" "$2")
umask 077

# store FILE MODE TEXT: whole or not at all, even if the power fails.
store() {
    echo "$3" >"$1.new"
    chmod "$2" "$1.new"
    sync "$1.new"
    mv "$1.new" "$1"
}

for file in "${roles[@]/%//password}" "$grafana"/{admin-password,reporting-password,secret-key}; do
    [[ -s $file ]] && continue
    secret=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
    store "$file" 644 "$secret"
    echo "generated $file" >&2
done
# For libpq, which ignores this file if anyone else can read it.
for folder in "${roles[@]}"; do
    store "$folder/pgpass" 600 "*:*:*:*:$(<"$folder/password")"
done
