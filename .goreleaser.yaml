version: 2
project_name: saydo

before:
  hooks:
    - sh packaging/completions.sh

builds:
  - &build
    id: saydo
    binary: saydo
    main: ./cmd/saydo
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
    id: saydo-sandbox
    binary: saydo-sandbox
    main: ./cmd/saydo-sandbox
    goos: [linux]
  - <<: *build
    id: technocore-signer-mcp
    binary: technocore-signer-mcp
    main: ./cmd/technocore-signer-mcp
  - <<: *build
    id: technocore-signer-keygen
    binary: technocore-signer-keygen
    main: ./cmd/technocore-signer-keygen

archives:
  - formats: [tar.gz]
    allow_different_binary_count: true # Only Linux has saydo-sandbox.
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs, spec/*.md, spec/*.json, completions, packaging/apparmor]

nfpms:
  - formats: [deb]
    description: Checks whether an MCP server does what it says
    maintainer: The SayDo maintainers
    license: Apache-2.0
    section: devel
    suggests: [npm, python3-pip]
    contents:
      - { src: packaging/apparmor, dst: /usr/share/saydo/apparmor }
      - { src: completions/saydo.bash, dst: /usr/share/bash-completion/completions/saydo }
      - { src: completions/saydo.zsh, dst: /usr/share/zsh/vendor-completions/_saydo }
      - { src: completions/saydo.fish, dst: /usr/share/fish/vendor_completions.d/saydo.fish }
      - { src: LICENSE, dst: /usr/share/doc/saydo/copyright }
    scripts:
      postinstall: packaging/postinst
      preremove: packaging/prerm

snapshot:
  version_template: "0.3.0-dev.{{ .ShortCommit }}"
