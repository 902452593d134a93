# Both hooks need the refs on standard input.
refs=$(cat)
printf '%s' "${refs:+$refs
}" | run_chained "$@" || exit
printf '%s\n' "$refs" | run_lume "$@"
