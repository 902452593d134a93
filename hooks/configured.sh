# Git calls this in place of a hook of the framework that stands in git's config.
hook=$1
command=$(git config "hook.$2.command") || exit 0
shift 2
shielded sh -c "$command \"\$@\"" "$command" "$@"
