#!/usr/bin/env bash
# Waits in the three ways that scripts do.
sleep 600
echo "awake at $(date +%T)"
timeout 30 sleep 60 || echo "timed out at $(date +%T)"
until read -r -t 5 -p "name? " name; do
  echo "too slow, after $SECONDS s"
done
echo "hello $name, your number is $SRANDOM"
