#!/bin/sh
# Starts Caddy for docker-compose.yml. Neither Compose nor a Caddyfile can take an address apart.
set -eu

SITE=${SLOPEASSET_SITE_URL%/}
case $SITE in
    https://*/*) echo "SLOPEASSET_SITE_URL is $SITE. The site needs a name of its own, with no path." >&2; exit 1 ;;
    https://*) address=${SITE#https://} ;;
    *) echo "SLOPEASSET_SITE_URL is $SITE. Phones need one that starts with https://." >&2; exit 1 ;;
esac
case $address in
    *\]) port=443 ;;  # an IPv6 address, whose colons mark no port
    *:*) port=${address##*:} ;;
    *) port=443 ;;
esac
if [ "$port" != "$SLOPEASSET_HTTPS_PORT" ]; then
    echo "SLOPEASSET_SITE_URL names port $port, but $SLOPEASSET_HTTPS_PORT is published. Set SLOPEASSET_HTTPS_PORT=$port in .env." >&2
    exit 1
fi
SITE_HOST=$(echo "${address%:"$port"}" | tr -d '[]')

export SITE SITE_HOST
exec caddy run --config "$(dirname "$0")/Caddyfile"
