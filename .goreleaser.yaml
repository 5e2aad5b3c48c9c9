# The release archives. docs/install.md says how to build them, and the wheels that are made from them.
version: 2
project_name: ptxlint

before:
  hooks:
    - scripts/collect-licenses THIRD-PARTY-LICENSES

builds:
  - &build
    id: default
    main: ./cmd/ptxlint
    env: [CGO_ENABLED=0]
    goos: [linux, windows, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/ptxlint/ptxlint/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

  # The default build needs glibc, to load the driver for verify. This one runs on musl and in an empty image.
  - <<: *build
    id: static
    goos: [linux]
    tags: [nogpu]

archives:
  - &archive
    id: default
    ids: [default]
    name_template: "ptxlint_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, THIRD-PARTY-LICENSES, README.md, docs/*.md]

  - <<: *archive
    id: static
    ids: [static]
    name_template: "ptxlint_{{ .Version }}_{{ .Os }}_{{ .Arch }}_static"

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-dev+g{{ .ShortCommit }}"

release:
  github: {owner: ptxlint, name: ptxlint}
  draft: true
  prerelease: auto
