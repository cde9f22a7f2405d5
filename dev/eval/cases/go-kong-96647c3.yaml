repo: https://github.com/alecthomas/kong
commit: 96647c30af56cdf1a273f3f95de0b73c6d7a0b38
defect:
  what: >-
    The passthrough mode is set to "all" even for a field with no passthrough tag, so every positional argument
    swallows unknown flags where they were an error.
  fixedBy: 81d0c29303442ba216395c690b07526ede3ca34a
  probe:
    probe_test.go: |
      package kong_test

      import (
        "testing"
        "github.com/alecthomas/kong"
      )

      func TestProbe(t *testing.T) {
        var cli struct {
          Name string `arg:""`
        }
        if _, err := kong.Must(&cli).Parse([]string{"--typo"}); err == nil {
          t.Fatal("taken as", cli.Name)
        }
      }
