repo: https://github.com/alecthomas/kong
commit: 2544d3f00855f6857cf121ce04608296b5858e4a
defect:
  what: >-
    When no command is selected and the root has no Run method, Context.Run goes on with a nil node and panics,
    where it returned "no command selected".
  fixedBy: 7ca846736ce870e28be6cbfbfa4e27e2b0609770
  probe:
    probe_test.go: |
      package kong_test

      import (
        "testing"
        "github.com/alecthomas/kong"
      )

      func TestProbe(t *testing.T) {
        ctx, _ := kong.Must(&struct{ Verbose bool }{}).Parse(nil)
        if ctx.Run() == nil {
          t.Fatal("no error")
        }
      }
