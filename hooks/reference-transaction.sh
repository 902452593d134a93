# Git calls this many times a command, so only a branch that is about to move reaches Python.
refs= moving=
while read -r old new ref; do
    refs="$refs$old $new $ref
"
    case $1:$ref in prepared:refs/heads/*)
        [ "$new" = "$old" ] || [ "$new" = "$LUME_CHECKED" ] || moving=yes
    esac
done
if [ -x "$chained" ]; then
    printf '%s' "$refs" 2>/dev/null | run_chained "$@" || exit
fi
[ -z "$moving" ] || printf '%s' "$refs" 2>/dev/null | run_lume
