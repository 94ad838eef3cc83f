# A menu whose choice is only a highlight.
stty -icanon -echo
printf '\033[?1049h\033[?25l'
chosen=red
while :; do
  printf '\033[H\033[JColour?\n'
  for item in red green; do
    [ $item = $chosen ] && printf '\033[7m'
    printf '%s\033[m\n' $item
  done
  case $(dd bs=64 count=1 2>/dev/null) in
    *B) chosen=green ;;
    '') break ;;
  esac
done
printf '\033[?1049l\033[?25hYou chose %s\n' $chosen
exit ${1-0}
