repo: https://github.com/caarlos0/env
commit: 68793c0696699b75cad4f91badb0ada6685bf6c3
defect:
  what: >-
    A nil slice of structs, or a nil pointer to one, is replaced by an empty slice even when no variable is set for
    it. It used to stay nil.
  fixedBy: 2683e95c82982e589af0ddfaad99f6c33abd4fb2
  probe:
    probe_test.go: |
      package env

      import (
        "testing"
      )

      func TestProbe(t *testing.T) {
        type server struct{ Host string }
        var got struct{ Servers []server }
        if err := Parse(&got); err != nil || got.Servers != nil {
          t.Fatalf("%#v %v", got, err)
        }
      }
