#!/bin/sh
# Print each event as a line of JSON. Further arguments go to kcat: -e stops at the end.
#   examples/subscribe.sh localhost:9092 news.sector.automotive
set -eu
servers=${1:?usage: subscribe.sh SERVERS [TOPIC [KCAT OPTIONS]]}
topic=${2:-news.tagged}
shift $(($# > 1 ? 2 : 1))
exec kcat -C -q -u -b "$servers" -t "$topic" -o beginning -X isolation.level=read_committed "$@"
