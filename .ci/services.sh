# Source this from bash, as root on Debian, with the virtual environment active. It installs what the tests marked
# `service` need, starts PostgreSQL on loopback, and stops it when the shell exits. It sets an EXIT trap: a caller
# that sets its own must call stop_services from it.

services_dir=$(mktemp -d)
chmod 711 "$services_dir"

as_postgres() {
    (cd / && runuser -u postgres -- "$postgres_bin/$1" "${@:2}")
}

stop_services() {
    if [ -f "$services_dir/postgres/data/postmaster.pid" ]; then
        as_postgres pg_ctl -D "$services_dir/postgres/data" -m immediate -s stop
    fi
    rm -rf "$services_dir"
}
trap stop_services EXIT

install_services() {
    local packages=()
    compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || packages+=(postgresql)
    command -v dot >/dev/null || packages+=(graphviz)
    command -v java >/dev/null || packages+=(default-jre-headless)
    command -v npm >/dev/null || packages+=(npm)
    if [ ${#packages[@]} -gt 0 ]; then
        apt-get update -qq || return
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" || return
    fi
    python -m pip install -q 'pyspark>=4,<5' 'psycopg[binary]>=3,<4' || return
    export DTREE_MERMAID_DIR="$services_dir/mermaid"
    npm install --prefix "$DTREE_MERMAID_DIR" --no-package-lock --no-audit --no-fund --ignore-scripts \
        --loglevel=error mermaid@13
}

start_postgres() {
    local home="$services_dir/postgres" port password
    postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    port=$(python -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    password=$(python -c 'import secrets; print(secrets.token_hex())')
    install -d -m 700 -o postgres "$home" || return
    echo "$password" >"$home/password"
    chown postgres "$home/password"
    as_postgres initdb -D "$home/data" -E UTF8 --no-locale --no-sync -A scram-sha-256 --pwfile "$home/password" \
        >/dev/null || return
    as_postgres pg_ctl -D "$home/data" -l "$home/log" -s -w start \
        -o "-h 127.0.0.1 -p $port -c unix_socket_directories= -c fsync=off" || return
    export DTREE_POSTGRES="host=127.0.0.1 port=$port user=postgres password=$password dbname=postgres"
}

install_services && start_postgres
