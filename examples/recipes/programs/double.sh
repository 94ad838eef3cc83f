#!/bin/sh
# Doubles each number until the input ends. It prompts only on a terminal, and aborts on 13.
ask() { if [ -t 0 ]; then printf 'Number: '; fi; }
while ask && read -r number; do
  case $number in
    13) kill -ABRT $$ ;;
    '' | *[!0-9]*) echo "not a number: $number" >&2 ;;
    *) echo $((number * 2)) ;;
  esac
done
