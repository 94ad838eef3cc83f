#!/bin/sh
# Adds a note to those that are saved in the user's home.
touch "$HOME/.notes"
echo "Notes so far: $(paste -s -d ' ' "$HOME/.notes")"
printf 'New note: '
read -r note
echo "$note" >>"$HOME/.notes"
