# Turns on the modes that its argument prints, and shows the bytes of all input.
stty -icanon -echo -icrnl
printf "$1"
exec cat -v
