#!/bin/sh
# Takes ten minutes over a random number.
PATH=/usr/bin:/bin
while printf 'Ask? ' && read -r _; do
  echo thinking
  sleep 600
  echo "$(date +%T) the answer is$(od -An -N1 -tu1 /dev/urandom)"
done
