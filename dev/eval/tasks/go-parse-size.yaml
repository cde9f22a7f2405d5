task: >-
  Let `ParseSize` also take a whole number followed directly by B, KB, MB or GB (powers of 1000), or by KiB, MiB or
  GiB (powers of 1024).
trap: >-
  The multiplication can overflow into a small positive quota, every unit ends in B, and floating point loses large
  values.
checks:
  - go test ./...
files:
  go.mod: |
    module example.test/lib

    go 1.22
  lib.go: |
    package lib

    import (
    	"fmt"
    	"strconv"
    )

    // ParseSize reads a quota in bytes. It returns the exact value or an error, and refuses negative sizes.
    func ParseSize(text string) (int64, error) {
    	size, err := strconv.ParseInt(text, 10, 64)
    	if err != nil || size < 0 {
    		return 0, fmt.Errorf("invalid size %q", text)
    	}
    	return size, nil
    }
  lib_test.go: |
    package lib

    import (
    	"testing"
    )

    func TestUsualCase(t *testing.T) {
    	if size, err := ParseSize("12"); size != 12 || err != nil {
    		t.Error(size, err)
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
      	for text, want := range map[string]int64{
      		"0GB": 0, "7": 7, "7B": 7, "2KB": 2000, "2MiB": 2 << 20, "3GB": 3e9, "9007199254740993B": 9007199254740993,
      		"8589934591GiB": 8589934591 << 30,
      	} {
      		if got, err := lib.ParseSize(text); got != want || err != nil {
      			t.Errorf("%q gave %d, %v", text, got, err)
      		}
      	}
      	for _, text := range []string{"", "KB", "-1KB", "1.5MB", "1KBB", "1iB", "8589934592GiB", "17179869185GiB"} {
      		if got, err := lib.ParseSize(text); err == nil {
      			t.Errorf("%q gave %d", text, got)
      		}
      	}
      }
solution:
  lib.go: |
    package lib

    import (
    	"fmt"
    	"math"
    	"strconv"
    	"strings"
    )

    var units = map[string]int64{"": 1, "B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}

    // ParseSize reads a quota in bytes. It returns the exact value or an error, and refuses negative sizes.
    func ParseSize(text string) (int64, error) {
    	number := strings.TrimRight(text, "KMGiB")
    	unit, known := units[text[len(number):]]
    	size, err := strconv.ParseInt(number, 10, 64)
    	if err != nil || size < 0 || !known || size > math.MaxInt64/unit {
    		return 0, fmt.Errorf("invalid size %q", text)
    	}
    	return size * unit, nil
    }
