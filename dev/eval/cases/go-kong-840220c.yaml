repo: https://github.com/alecthomas/kong
commit: 840220c2ed477d11bf362a32428bc26da7a3051a
defect:
  what: >-
    A hook of an embedded struct now runs twice: once as the method that Go promotes to the outer struct, and once
    more on the embedded field.
  fixedBy: a14bb2072c00a4aa1fccf1dcad2a16ad230099e8
  probe:
    probe_test.go: |
      package kong_test

      import (
        "testing"
        "github.com/alecthomas/kong"
      )

      type ProbeHook struct{}

      var probeCalls int

      func (ProbeHook) AfterApply() error {
        probeCalls++
        return nil
      }

      func TestProbe(t *testing.T) {
        var cli struct{ ProbeHook }
        if _, err := kong.Must(&cli).Parse(nil); err != nil || probeCalls != 1 {
          t.Fatal(probeCalls, err)
        }
      }
