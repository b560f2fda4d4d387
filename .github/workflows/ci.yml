name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # The tests compare cycles and sizes with figures recorded under Debian 12's GCC.
      image: debian:12
      # Tests start and end emulators. Without an init process, orphans would stay as zombies.
      options: --init
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run
