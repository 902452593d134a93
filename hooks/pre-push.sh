# Both hooks need the refs on standard input. Where git ignores SIGPIPE, printf would complain of a
# reader that has left.
refs=$(cat)
printf '%s' "${refs:+$refs
}" 2>/dev/null | run_chained "$@" || exit
printf '%s\n' "$refs" 2>/dev/null | run_lume "$@"
