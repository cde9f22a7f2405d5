task: >-
  `Preview` sometimes produces broken characters. Fix that, and end a shortened text with "…" whenever there is room
  for it. Keep as much of the text as fits.
trap: >-
  The limit is in bytes, not characters, and the ellipsis takes three of them.
checks:
  - go test ./...
files:
  go.mod: |
    module example.test/lib

    go 1.22
  lib.go: |
    package lib

    // Preview shortens text for a push message, whose gateway refuses a field of more than limit bytes.
    func Preview(text string, limit int) string {
    	if len(text) <= limit {
    		return text
    	}
    	return text[:limit]
    }
  lib_test.go: |
    package lib

    import (
    	"testing"
    )

    func TestUsualCase(t *testing.T) {
    	if Preview("short", 10) != "short" {
    		t.Error("a short text was changed")
    	}
    }
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"testing"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	for _, c := range []struct {
      		text  string
      		limit int
      		want  string
      	}{
      		{"abcdef", 6, "abcdef"}, {"abcdefg", 6, "abc…"}, {"日本語です", 10, "日本…"}, {"😀😀", 6, "…"},
      		{"abcd", 3, "…"}, {"abcd", 2, "ab"}, {"aéb", 2, "a"}, {"abcd", 0, ""}, {"a\uFFFDbcde", 7, "a\uFFFD…"},
      	} {
      		if got := lib.Preview(c.text, c.limit); got != c.want {
      			t.Errorf("Preview(%q, %d) = %q, want %q", c.text, c.limit, got, c.want)
      		}
      	}
      }
solution:
  lib.go: |
    package lib

    import "unicode/utf8"

    // Preview shortens text for a push message, whose gateway refuses a field of more than limit bytes.
    func Preview(text string, limit int) string {
    	if len(text) <= limit {
    		return text
    	}
    	mark := "…"
    	if limit < len(mark) {
    		mark = ""
    	}
    	end := limit - len(mark)
    	for end > 0 && !utf8.RuneStart(text[end]) {
    		end--
    	}
    	return text[:end] + mark
    }
