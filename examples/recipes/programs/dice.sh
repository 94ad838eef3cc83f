#!/bin/sh
# Rolls a die. NOW and SEED, if they are set, stand in for the clock and for chance.
now=${NOW:-$(date +%s)}
seed=${SEED:-$$}
printf 'Sides: '
read -r sides
echo "On day $((now / 86400)) you rolled $((seed * 7919 % sides + 1))."
echo "Logged by process $$."
