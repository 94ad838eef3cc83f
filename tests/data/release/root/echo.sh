while printf "> "; IFS= read -r line; do printf "got [%s]\n" "$line"; done
echo
echo bye
