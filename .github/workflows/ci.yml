name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # A Debian image, because Ubuntu ships Chromium only as a snap.
    container: python:3.15
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
