- id: riffle
  name: Riffle
  description: Reviews the staged changes, and stops the commit on a P1 or P2.
  entry: riffle review --staged
  args: [--fail-on, major]
  language: node
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
