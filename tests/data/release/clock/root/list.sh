# A list under a title, which scrolls by a row for each key.
stty -icanon -echo
printf '\033[?1049h\033[?25l'
for top in 1 2 3 4; do
  printf '\033[H\033[J\033[1;38;5;253;48;5;23mThe items of a long list, from number %s\033[m' $top
  for row in 0 1 2 3 4 5 6 7 8 9; do
    [ $row = 9 ] && style=7 || style=0
    printf '\n\033[%smitem %s of a list that is long enough\033[m' $style $((top + row))
  done
  dd bs=1 count=1 >/dev/null 2>&1
done
printf '\033[?1049l\033[?25h'
stty icanon echo
