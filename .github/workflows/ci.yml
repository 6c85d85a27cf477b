name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # Debian, for its Chromium and PostgreSQL. The options let tests make user namespaces.
    container:
      image: python:3.11-bookworm
      options: --init --privileged
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
