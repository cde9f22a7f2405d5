repo: https://github.com/caarlos0/env
commit: 6f3a5c03be3c21cd7182233f189e97bf3972ced9
defect:
  what: >-
    Options.Environment is now merged into the process's environment instead of replacing it, so variables that the
    caller left out leak into the result.
  fixedBy: f329e8800eb3ca623e8e454ccb75d513cbfc0d07
  probe:
    probe_test.go: |
      package env

      import (
        "testing"
      )

      func TestProbe(t *testing.T) {
        t.Setenv("PROBE", "leaked")
        var got struct {
          Value string `env:"PROBE"`
        }
        err := ParseWithOptions(&got, Options{Environment: map[string]string{"OTHER": "1"}})
        if err != nil || got.Value != "" {
          t.Fatal(got, err)
        }
      }
