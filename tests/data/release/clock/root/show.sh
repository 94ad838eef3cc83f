# Prints each argument as a format, and reads a line after it.
for text; do
  printf "$text"
  read -r line || exit 0
done
