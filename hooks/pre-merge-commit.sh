run_chained "$@" || exit
run_lume
