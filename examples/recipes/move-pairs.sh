#!/bin/sh
# Makes a golden of each session whose .out file still holds. Run it in the root.
for typed in sessions/pairs/*.in; do
  sh programs/double.sh <"$typed" | cmp - "${typed%.in}.out" &&
    INSTA_UPDATE=unseen session-runner --quiet "$typed"
done
