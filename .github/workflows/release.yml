name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions: {}

defaults:
  run:
    shell: bash

env:
  AEGIS_EXACT_DENO: "1"

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The tag is the version in deno.json
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - run: scripts/deno install --frozen
      - run: scripts/deno task release --online
        env:
          AEGIS_RELEASES: ${{ github.server_url }}/${{ github.repository }}/releases
          AEGIS_NPM_NAME: ${{ vars.AEGIS_NPM_NAME }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, platform: linux-x64 }
          - { runner: ubuntu-24.04-arm, platform: linux-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: windows-2025, platform: windows-x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    env:
      ARCHIVE: dist/release/*-${{ matrix.platform }}.tar.gz
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: dist/release
      - if: runner.os != 'Windows'
        run: sh dist/release/install.sh --archive "$(compgen -G "$ARCHIVE")" --dir "$RUNNER_TEMP/bin"
      - if: runner.os == 'Windows'
        shell: powershell
        run: dist/release/install.ps1 -Archive (Resolve-Path $env:ARCHIVE) -Dir "$env:RUNNER_TEMP/bin"
      - run: scripts/deno install --frozen && scripts/deno task build
      - name: End-to-end tests
        run: |
          files=(tests/e2e)
          # The other files need file modes, links, signals or names that Windows does not have.
          [[ $RUNNER_OS != Windows ]] || mapfile -t files < <(tr -d '\r' <tests/data/windows_tests.txt)
          scripts/deno test -A --no-check --parallel "${files[@]}"
        env:
          AEGIS_TEST_EXECUTABLE: ${{ runner.temp }}/bin/aegis${{ runner.os == 'Windows' && '.exe' || '' }}

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: release
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-path: release/*
      - name: Publish, as a pre-release when the version has a suffix
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          flags=(--verify-tag --generate-notes)
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" release/*
