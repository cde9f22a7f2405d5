repo: https://github.com/alecthomas/kong
commit: 373692af87b177d48898c89ad53b6054f5b339bf
defect:
  what: >-
    callFunction calls IsNil on the concrete value of the returned error, so a Run method or hook that returns an
    error of a struct or string type panics.
  fixedBy: f388f6cd39ae7fdbc4ffc75205d16a798c5a56bf
  probe:
    probe_test.go: |
      package kong_test

      import (
        "testing"
        "github.com/alecthomas/kong"
      )

      type probeError struct{}

      func (probeError) Error() string { return "failed" }

      type probeCommand struct{}

      func (probeCommand) Run() error { return probeError{} }

      func TestProbe(t *testing.T) {
        ctx, _ := kong.Must(&probeCommand{}).Parse(nil)
        if ctx.Run() == nil {
          t.Fatal("no error")
        }
      }
