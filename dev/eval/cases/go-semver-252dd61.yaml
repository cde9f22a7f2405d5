repo: https://github.com/Masterminds/semver
commit: 252dd61dd30c2bcf2bcfc30be1428c68d8f25934
defect:
  what: >-
    The stricter pattern makes NewVersion, which is the loose parser, refuse leading zeros, so calendar versions
    such as 2024.01.05 no longer parse. It also replaces the specific errors for a bad prerelease or metadata with
    the general one. Naming either counts.
  fixedBy: 4ed619ef3b4f63d7c94b2e19725c2719054de3bd
  probe:
    probe_test.go: |
      package semver

      import (
        "testing"
      )

      func TestProbe(t *testing.T) {
        if _, err := NewVersion("2024.01.05"); err != nil {
          t.Fatal(err)
        }
      }
