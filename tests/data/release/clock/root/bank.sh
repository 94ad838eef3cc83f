# A login, and then commands.
printf 'User: '; read -r user
stty -echo; printf 'Password: '; read -r password; stty echo
printf '\nWelcome, %s. You typed %s.\n' "$user" "$password"
while printf '> '; read -r command; do echo "Done: $command"; done
