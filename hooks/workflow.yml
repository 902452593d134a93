# Checks every push and pull request by lume-git's rules.
# The repository variable LUME_REPOSITORY gives the OWNER/NAME of the lume-git that you trust, and
# LUME_REF a commit of it. Set both, unless a value stands beside each below.
# To make `verify` a required check, run `git config lume.inbox true` in each clone that syncs:
# GitHub then refuses direct pushes, so sync pushes to an inbox, and `land` moves the branch.
name: lume
on: [push, pull_request, merge_group]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - name: Check the set-up
        if: ${{ vars.LUME_REPOSITORY == '' }}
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
  land:
    needs: verify
    if: github.event_name == 'push' && startsWith(github.ref_name, 'lume-inbox/')
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - name: Move the memory's branch to the commit that passed
        run: |
          branch=${GITHUB_REF_NAME#lume-inbox/}
          branch=${branch%/*}
          if git merge-base --is-ancestor "origin/$branch" HEAD; then
            git push origin "HEAD:refs/heads/$branch"
            # An inbox that stayed would land its commits again after a purge.
            git for-each-ref --merged HEAD --format='%(refname:lstrip=3)' "refs/remotes/origin/lume-inbox/$branch/" |
              while read -r inbox; do git push --force-with-lease origin ":refs/heads/$inbox" || true; done
          else
            echo "$branch has moved on. The next sync of any clone merges it, and sends this again."
          fi
