repo: https://github.com/alecthomas/kong
commit: b03afc3d2c330aad564546e92cee4602a7cec616
defect:
  what: >-
    A one-letter alias is now registered as a short flag, but is still forgotten under its long name when its
    command ends. Two sibling commands with the same one-letter alias fail to build, with a duplicate flag.
  fixedBy: 33d3305cb95c97b837c86b22040e4487bd3c55d9
  probe:
    probe_test.go: |
      package kong_test

      import (
        "testing"
        "github.com/alecthomas/kong"
      )

      func TestProbe(t *testing.T) {
        type command struct {
          Output string `aliases:"o"`
        }
        var cli struct {
          Get command `cmd:""`
          Put command `cmd:""`
        }
        if _, err := kong.New(&cli); err != nil {
          t.Fatal(err)
        }
      }
