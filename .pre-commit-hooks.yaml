- id: riffle
  name: Riffle
  description: Reviews the staged changes, and stops the commit on a P1 or P2.
  entry: riffle review --staged
  args: [--fail-on, major]
  # The installed command: pre-commit builds Node hooks with `npm install -g git+…`, which lacks the build tools.
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
