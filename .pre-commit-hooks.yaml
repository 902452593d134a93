# Deleted files are never passed to a hook, so each one always runs and reads the diff itself.
- id: lume-check
  name: 'lume: every rule'
  entry: git-lume hook check
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
- id: lume-append-only
  name: 'lume: committed text survives'
  entry: git-lume hook check append-only
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
- id: lume-shards
  name: 'lume: one shard per session'
  entry: git-lume hook check shard
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
- id: lume-delimiters
  name: 'lume: valid entry headings'
  entry: git-lume hook check delimiter
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
# It does nothing in a commit; that stage is listed so that `run --from-ref` finds it.
- id: lume-verify
  name: 'lume: the commits being pushed'
  entry: git-lume hook verify
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-push, pre-commit, manual]
