#!/bin/sh
# A week in the life of a memory, on a scratch repo, with no key and no network.
# Needs git and git-lume on PATH. The entries are model-written.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for name in $(env | sed -nE 's/^((ANTHROPIC_|CLAUDE|GIT_|LUME_|XDG_)[A-Za-z0-9_]*)=.*/\1/p'); do
    unset "$name"
done
export HOME="$scratch" GIT_CONFIG_NOSYSTEM=1 GIT_PAGER=cat LUME_NOW
git config --global user.name Demo
git config --global user.email demo@example.com
git init -q -b main "$scratch/memory"
cd "$scratch/memory"

step() { printf '\n== %s\n' "$1"; }
run() { printf '$ %s\n' "$*"; "$@"; }
fail() { printf 'demo failed: %s\n' "$1" >&2; exit 1; }

# Each line of standard input is "DAY|TIME|SESSION|TITLE|BODY". Those of one time start together.
write_all() {
    while IFS='|' read -r day time session title body; do
        [ "$LUME_NOW" = "2026-04-${day}T$time:00+00:00" ] || wait
        LUME_NOW="2026-04-${day}T$time:00+00:00"
        git lume write "$title" -m "$body" --session "$session" &
    done
    wait
}

step "Set up, on Monday 6 April"
LUME_NOW=2026-04-06T08:00:00+00:00
run git lume init --timezone UTC

step "Three sessions write a week of entries, side by side"
write_all <<'END'
06|09:10|builder|Checkout timeouts|There were 212 timeouts overnight, all on two pods. Turns out the export job holds a database cursor for its whole run. We decided to move the export to the read replica.
06|09:10|planner|Receipt mailer|Compared Redis streams with a hosted queue. We chose the hosted queue, because nobody wants to run another stateful service.
06|09:10|reviewer|Inbox|Went through the overnight pull requests. Most were dependency bumps.
07|09:10|builder|Checkout timeouts|Replayed Monday's traffic on staging. The p99 fell from 4.1 s to 380 ms. Is replica lag small enough for finance?
07|09:10|reviewer|Flaky tests|Ran the suite twenty times, and three coupon tests failed at least once. The root cause is a fixture that builds its expiry date at import time.
08|09:10|builder|Checkout timeouts|The worst replica lag in thirty days was 9 seconds, and finance can live with a minute. Deployed the export change to production.
08|09:10|reviewer|Flaky tests|Every test now gets a frozen clock. Two hundred runs passed in a row.
08|16:30|planner|Admin redesign|Support asked for bulk refunds twice this month. We postponed the redesign; bulk refunds come first.
09|09:10|builder|Receipt mailer|Wrote the first consumer. Learned that the queue can deliver a message twice without any failure. From now on every receipt gets an idempotency key.
09|16:30|planner|Bulk refunds|Sketched the screen. It is still unclear who may approve a refund over 500 euros.
10|09:10|builder|Receipt mailer|Shipped the mailer to one region. It sent 3,400 receipts and no duplicate.
10|09:10|reviewer|Release 2.4|Read the release notes twice. We ruled out Friday releases, so 2.4 goes out on Monday.
12|16:30|planner|Bulk refunds|Support leads will approve large refunds. I was wrong to think that finance had to.
END

step "A session overwrites a journal, and the commit is refused"
LUME_NOW=2026-04-12T18:00:00+00:00
printf '## 17:00 — Tidied up\n\nStarted this file afresh.\n' \
    >memory/daily-journals/shards/2026-04-06/builder.md
if run git commit -qam "Tidy up" 2>&1; then fail "the overwrite was committed"; fi
run git lume restore

step "On Monday 13 April, the days and the week close"
LUME_NOW=2026-04-13T03:30:00+00:00
run git lume close

step "With no model those are outlines. Any agent can answer lume's prompt; this reply is canned"
git lume close 2026-04-06 --show-prompt | grep '^\['
number() { git lume close 2026-04-06 --show-prompt 2>/dev/null | sed -n "s/^\[\(.*\)\] .*$1/\1/p"; }
run git lume close 2026-04-06 --reply - <<END
<summary>
The export job held a cursor and caused 212 timeouts, so it moves to the read replica. [$(number 'Checkout timeouts')]

Receipts will go through the hosted queue, which spares us a stateful service. [$(number 'Receipt mailer')]
</summary>
<routine>$(number Inbox)</routine>
END
run git lume verify

step "The files. Monday has two summaries, since a new one is appended and the last one counts"
git ls-files
for file in daily-journals/2026-04-06 weekly-journals/2026-04-06 monthly-journals/2026-04; do
    step "memory/$file.md"
    cat "memory/$file.md"
done
[ "$(grep -h '^<!-- lume id=' memory/daily-journals/*.md | sort -u | wc -l)" -eq 13 ] ||
    fail "an entry is missing"

step "The history"
run git log --oneline
