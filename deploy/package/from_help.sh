#!/bin/sh
# from_help.sh PROGRAM man|bash|zsh|fish OUT: makes the manual page or a shell's completions from the
# program's own help, so that they cannot fall behind its tables.
set -eu
program=$1

help=$("$program" --help)
for command in $(printf '%s\n' "$help" | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    help="$help
$("$program" "$command" --help)"
done
printf '%s\n' "$help" |
    awk -v kind="$2" -v version="$("$program" --version)" -f "$(dirname "$0")/from_help.awk" >"$3.part"
mv "$3.part" "$3"
