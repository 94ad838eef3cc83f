# Shows the bytes of each key. Its argument is printed first.
stty raw -echo
printf "$1"
while key=$(dd bs=64 count=1 2>/dev/null | od -An -tx1); do
  printf '%s\r\n' "$key"
done
