spec:
  inputs:
    package:
      description: Where npm gets Riffle, as the URL of a packed release or git+https://…#tag
    stage:
      description: Change it only in a project that has no other jobs, where a job in .post never runs
      default: .post
    image:
      default: node:24
    fail-on:
      description: Fail the job on a finding at or above this severity
      default: ""
      options: ["", critical, major, minor, info]
    reviewers:
      description: auto, or reviewer roles separated by commas
      default: ""
    phase:
      default: ""
      options: ["", upstream, midstream, downstream]
    skill-set:
      default: ""
---
riffle:
  # GitLab creates no pipeline for .post jobs alone. So this job joins the project's own pipelines, of either kind,
  # and never makes a merge request pipeline that would count instead of the branch pipeline with the tests.
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
  resource_group: riffle-$CI_COMMIT_REF_SLUG
  timeout: 20 minutes
  # No checkout, and none of the project's default scripts or caches: the change is read through the API.
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: none
    GITLAB_URL: $CI_SERVER_URL
    RIFFLE_DISABLE_GLOBAL_CONFIG: "1"
    INPUT_PACKAGE: $[[ inputs.package ]]
    INPUT_FAIL_ON: $[[ inputs.fail-on ]]
    INPUT_REVIEWERS: $[[ inputs.reviewers ]]
    INPUT_PHASE: $[[ inputs.phase ]]
    INPUT_SKILL_SET: $[[ inputs.skill-set ]]
  script:
    - cd "$(mktemp -d)"
    - npm install --prefix . --no-audit --no-fund -- "$INPUT_PACKAGE"
    - |
      if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        urls="$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID"
      else
        # A branch pipeline names its merge requests as group/project!1,group/project!2.
        urls=$(echo "$CI_OPEN_MERGE_REQUESTS" | tr , '\n' | sed "s|!|/-/merge_requests/|; s|^|$CI_SERVER_URL/|")
      fi
      # A pipeline that a member starts by hand asks for the review, as /riffle review does on a server.
      [ "${CI_PIPELINE_SOURCE:-}" = web ] && automatic= || automatic=--automatic
      status=0
      for url in $urls; do
        node_modules/.bin/riffle review --post $automatic \
          --save=codequality="$CI_PROJECT_DIR/riffle-code-quality.json" \
          ${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"} \
          ${INPUT_REVIEWERS:+"--reviewers=$INPUT_REVIEWERS"} \
          ${INPUT_PHASE:+"--phase=$INPUT_PHASE"} \
          ${INPUT_SKILL_SET:+"--skill-set=$INPUT_SKILL_SET"} \
          -- "$url" || status=$?
      done
      exit "$status"
  artifacts:
    when: always
    reports:
      codequality: riffle-code-quality.json
