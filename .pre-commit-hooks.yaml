# A script needs no environment built, so a failed install cannot block a push either.
- id: suspect
  name: suspect
  description: Names the commits in a push that their agent session never proved. It never blocks.
  entry: hooks/pre-push
  language: script
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true  # pre-commit hides the output of a hook that passes
  minimum_pre_commit_version: 3.2.0
