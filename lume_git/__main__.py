from lume_git.cli.main import main

main()
