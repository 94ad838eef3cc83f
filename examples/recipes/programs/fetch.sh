#!/bin/sh
# Fetches several things at once, so that they finish in any order.
printf 'Fetch: '
read -r things
for thing in $things; do
  echo "fetched $thing" &
done
wait
