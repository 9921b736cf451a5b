sets:
  frontend: [i18n-unused-key, loading-state, nullability-contract]
  backend: [api-compatibility, normalization-consistency, nullability-contract]
  design: [adr-consistency, requirements-gaps]
  release: [api-compatibility, release-safety, test-gap]
