spec:
  inputs:
    package:
      description: Where npm gets Riffle, as the URL of a packed release or git+https://…#tag
    stage:
      default: test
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
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  resource_group: riffle-$CI_MERGE_REQUEST_IID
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
      node_modules/.bin/riffle review --post --automatic \
        --save=codequality="$CI_PROJECT_DIR/riffle-code-quality.json" \
        ${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"} \
        ${INPUT_REVIEWERS:+"--reviewers=$INPUT_REVIEWERS"} \
        ${INPUT_PHASE:+"--phase=$INPUT_PHASE"} \
        ${INPUT_SKILL_SET:+"--skill-set=$INPUT_SKILL_SET"} \
        -- "$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID"
  artifacts:
    when: always
    reports:
      codequality: riffle-code-quality.json
