run_chained "$@"
