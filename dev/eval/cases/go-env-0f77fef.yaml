repo: https://github.com/caarlos0/env
commit: 0f77fefcf68e63b1d9bc693e01b182e84fabbd30
defect:
  what: >-
    Every nil pointer to a struct is now filled with a new struct, even one that has no tag and no variable set.
    Callers who relied on it staying nil break, as with an optional section or an *http.Client.
  fixedBy: 432567cfba936d9710fc472f7fe6b97e7ca35e23
  probe:
    probe_test.go: |
      package env

      import (
        "testing"
      )

      func TestProbe(t *testing.T) {
        type section struct{ Host string }
        var got struct{ Optional *section }
        if err := Parse(&got); err != nil || got.Optional != nil {
          t.Fatal(got, err)
        }
      }
