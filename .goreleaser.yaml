version: 2
project_name: saydo

before:
  hooks:
    - sh packaging/completions.sh

builds:
  - &build
    id: technocore-signer-mcp
    binary: technocore-signer-mcp
    main: ./cmd/technocore-signer-mcp
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags:
      - -s -w -X saydo/internal/version.Version={{ .Version }}
      # saydo uses only a saydo-sandbox with the same stamp. A snapshot may differ from its commit.
      - -X saydo/internal/sandbox.stamp={{ .FullCommit }}{{ if .IsSnapshot }}.{{ .Timestamp }}{{ end }}
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: technocore-signer-keygen
    binary: technocore-signer-keygen
    main: ./cmd/technocore-signer-keygen
  - <<: *build
    id: saydo-sandbox
    binary: saydo-sandbox
    main: ./cmd/saydo-sandbox
    goos: [linux]
  - <<: *build
    id: saydo
    binary: saydo
    main: ./cmd/saydo
    hooks:
      # Each platform's npm tarball, wheel and .deb. With the same flags, Go only has to link again.
      post:
        - cmd: >-
            packaging/build dist/packages -platform {{ .Os }}/{{ .Arch }} -version {{ .Version }}
            -stamp {{ .FullCommit }}{{ if .IsSnapshot }}.{{ .Timestamp }}{{ end }}
          env: [GOFLAGS=-trimpath, "SOURCE_DATE_EPOCH={{ .CommitTimestamp }}"]

archives:
  - formats: [tar.gz]
    allow_different_binary_count: true # Only Linux has saydo-sandbox.
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs, spec/*.md, spec/*.json, completions]

checksum:
  extra_files: &packages
    - glob: dist/packages/*

release:
  extra_files: *packages

snapshot:
  # Without the g, a commit such as 0123456 would be a number that npm refuses.
  version_template: "0.3.0-dev.g{{ .ShortCommit }}"
