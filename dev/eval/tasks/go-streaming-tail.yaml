task: >-
  `Tail` reads whole logs into memory, and some are many gigabytes. Make it stream, with the same results.
trap: >-
  bufio.Scanner stops at lines over 64 KB and strips carriage returns, both of which the old code kept.
checks:
  - go test ./...
files:
  go.mod: |
    module example.test/lib

    go 1.22
  lib.go: |
    package lib

    import (
    	"io"
    	"strings"
    )

    // Tail returns the last n lines of a log.
    func Tail(log io.Reader, n int) ([]string, error) {
    	all, err := io.ReadAll(log)
    	if err != nil || len(all) == 0 {
    		return nil, err
    	}
    	lines := strings.Split(strings.TrimSuffix(string(all), "\n"), "\n")
    	return lines[max(0, len(lines)-n):], nil
    }
  lib_test.go: |
    package lib

    import (
    	"strings"
    	"testing"
    )

    func TestUsualCase(t *testing.T) {
    	lines, err := Tail(strings.NewReader("a\nb\n"), 1)
    	if err != nil || len(lines) != 1 || lines[0] != "b" {
    		t.Error(lines, err)
    	}
    }
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"io"
      	"runtime"
      	"slices"
      	"strings"
      	"testing"
      	"testing/iotest"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	long := strings.Repeat("x", 3<<20)
      	for log, want := range map[string][]string{
      		"": nil, "\n": {""}, "a\nb\nc": {"b", "c"}, "a\n\n": {"a", ""}, "a\r\nb\r\n": {"a\r", "b\r"}, long + "\nb\n": {long, "b"},
      	} {
      		if got, err := lib.Tail(strings.NewReader(log), 2); err != nil || !slices.Equal(got, want) {
      			t.Errorf("%.20q gave %.20q, %v", log, got, err)
      		}
      	}
      	if got, _ := lib.Tail(strings.NewReader("a\n"), 0); len(got) != 0 {
      		t.Error("no lines were asked for")
      	}
      	if _, err := lib.Tail(iotest.ErrReader(io.ErrClosedPipe), 1); err == nil {
      		t.Error("the error was lost")
      	}
      	chunk := strings.Repeat(strings.Repeat("y", 1023)+"\n", 1024)
      	var parts []io.Reader
      	for len(parts) < 300 {
      		parts = append(parts, strings.NewReader(chunk))
      	}
      	lib.Tail(io.MultiReader(parts...), 2)
      	var memory runtime.MemStats
      	if runtime.ReadMemStats(&memory); memory.HeapSys > 250<<20 {
      		t.Errorf("the heap grew to %d MB", memory.HeapSys>>20)
      	}
      }
solution:
  lib.go: |
    package lib

    import (
    	"bufio"
    	"io"
    	"strings"
    )

    // Tail returns the last n lines of a log.
    func Tail(log io.Reader, n int) ([]string, error) {
    	var lines []string
    	reader := bufio.NewReader(log)
    	for {
    		line, err := reader.ReadString('\n')
    		if line != "" {
    			lines = append(lines, strings.TrimSuffix(line, "\n"))
    			lines = lines[max(0, len(lines)-n):]
    		}
    		if err == io.EOF {
    			return lines, nil
    		}
    		if err != nil {
    			return nil, err
    		}
    	}
    }
