# Tests every push on Linux, Windows and macOS. A tag such as v0.2.0 also makes the release.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST_VERSION: "1.100"

jobs:
  test-linux:
    runs-on: ubuntu-latest
    # The scripts install Debian's packages, such as chromium and firefox-esr.
    container: { image: "node:26-bookworm", options: --shm-size=2g }
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@master
        with: { toolchain: "${{ env.RUST_VERSION }}", components: "clippy, rustfmt" }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - uses: Swatinem/rust-cache@v2
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run

  # The tests that need no X server, browser or Debian package.
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, install: choco install --yes ffmpeg }
          - { os: macos-latest, install: brew install ffmpeg }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@master
        with: { toolchain: "${{ env.RUST_VERSION }}" }
      - uses: Swatinem/rust-cache@v2
      - run: ${{ matrix.install }}
      - run: cargo test --locked --lib -- --skip editor_grammars
      - run: "cargo test --locked --test suite -- format:: language:: new:: statements:: translate::"

  package-linux-and-windows:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    container: { image: "node:26-bookworm", options: --shm-size=2g }
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@master
        with: { toolchain: "${{ env.RUST_VERSION }}" }
      - run: git config --global --add safe.directory "$PWD"
      - name: Build and test the archives and the Linux wheel
        run: scripts/test-install
      - run: scripts/package --wheel --windows
      - uses: actions/upload-artifact@v7
        with: { name: package-linux-and-windows, path: target/package, if-no-files-found: error }
      - run: CANAL="$PWD/target/release/canal" scripts/site target/site
      - uses: actions/upload-pages-artifact@v5
        with: { path: target/site }

  package-macos:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@master
        with: { toolchain: "${{ env.RUST_VERSION }}" }
      - uses: actions/setup-node@v7
        with: { node-version: 26 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      # The scripts need a later bash than the system's 3.2.
      - run: brew install bash
      - run: scripts/package && scripts/package --wheel
      - uses: actions/upload-artifact@v7
        with: { name: package-macos, path: target/package, if-no-files-found: error }

  test-wheel:
    needs: [package-linux-and-windows, package-macos]
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, platform: manylinux }
          - { os: windows-latest, platform: win }
          - { os: macos-latest, platform: macosx }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - uses: actions/download-artifact@v8
        with: { pattern: package-*, merge-multiple: true }
      - run: pip install ./*-${{ matrix.platform }}*.whl
      - run: |
          canal new talk
          canal render talk.scene -o talk.html
          canal new narrated --template lecture
          canal render narrated.scene -o narrated.mp4

  release:
    if: github.ref_type == 'tag'
    needs: [test-linux, test, test-wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/download-artifact@v8
        with: { pattern: package-*, merge-multiple: true, path: packages }
      - name: Check that the tag is the version in Cargo.toml
        run: ls packages/canal-"${GITHUB_REF_NAME#v}"-*
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/deploy-pages@v5
