repo: https://github.com/goccy/go-yaml
commit: b46780d4c8c8219d542a909476190fa1741e4e10
defect:
  what: >-
    An alias that is decoded into an untyped value fails with "could not find alias" if its anchor lies under a key
    that the target struct has no field for. The fallback to the anchor's node is gone.
  fixedBy: 92bc79cb5f685e999ad131473168fc45215d12d9
  probe:
    probe_test.go: |
      package yaml_test

      import (
        "testing"
        "github.com/goccy/go-yaml"
      )

      func TestProbe(t *testing.T) {
        var got struct{ Steps []struct{ With interface{} } }
        text := "unused:\n  port: &port 80\nsteps:\n  - with:\n      server:\n        port: *port\n"
        if err := yaml.Unmarshal([]byte(text), &got); err != nil {
          t.Fatal(err)
        }
      }
