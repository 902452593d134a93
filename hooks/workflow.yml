# Checks every push and pull request by lume-git's rules.
# Set the repository variable LUME_REPOSITORY to the OWNER/NAME of the lume-git that you trust,
# and LUME_REF to a commit of it. Then make this job a required check.
name: lume
on: [push, pull_request]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - name: Check the set-up
        if: vars.LUME_REPOSITORY == ''
        run: |
          echo "::error::Set the repository variable LUME_REPOSITORY to lume-git's OWNER/NAME."
          exit 1
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          path: memory
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.LUME_REPOSITORY }}
          ref: ${{ vars.LUME_REF }}
          path: lume-git
      - uses: ./lume-git
        with:
          path: memory
