#!/bin/sh
# Makes a repository with two commits in the working folder.
set -eu
git init --quiet --initial-branch main
git config user.name Ada
git config user.email ada@example.com
for item in milk bread; do
  echo "$item" >>list.txt
  git add list.txt
  git commit --quiet --message "Buy $item"
done
