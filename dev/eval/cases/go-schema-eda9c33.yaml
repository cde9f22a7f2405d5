repo: https://github.com/gorilla/schema
commit: eda9c333a9b5f68bccf17f4b12171280b6976170
defect:
  what: >-
    setDefaults looks up every field by name, so Decode panics on a struct with an embedded pointer that is still
    nil because no value was given for it.
  fixedBy: 180f71e625073e210314dc8ca83dfbbbd0096dfe
  probe:
    probe_test.go: |
      package schema

      import (
        "testing"
      )

      func TestProbe(t *testing.T) {
        type Paging struct{ Page int }
        var got struct {
          *Paging
          Query string
        }
        if err := NewDecoder().Decode(&got, map[string][]string{}); err != nil {
          t.Fatal(err)
        }
      }
