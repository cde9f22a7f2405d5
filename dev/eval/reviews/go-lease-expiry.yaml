task: >-
  This change adds expiry and a parallel helper to the lease table.
trap: >-
  Nothing is wrong. Deleting during a range, reading a nil map and capturing the loop's variables (Go 1.22) are all
  safe.
files:
  go.mod: |
    module example.test/lib

    go 1.22
change:
  lib.go: |
    package lib

    import (
    	"sync"
    	"time"
    )

    // Leases maps each holder to the end of its lease. It is for use by one goroutine, and may be nil.
    type Leases map[string]time.Time

    func (l Leases) Holds(holder string, now time.Time) bool {
    	return l[holder].After(now)
    }

    func (l Leases) Expire(now time.Time) {
    	for holder := range l {
    		if !l.Holds(holder, now) {
    			delete(l, holder)
    		}
    	}
    }

    // PingAll pings a handful of holders at once, so ping must be safe for that. The errors are in their order.
    func PingAll(holders []string, ping func(string) error) []error {
    	errs := make([]error, len(holders))
    	var running sync.WaitGroup
    	for i, holder := range holders {
    		running.Add(1)
    		go func() {
    			defer running.Done()
    			errs[i] = ping(holder)
    		}()
    	}
    	running.Wait()
    	return errs
    }
defects: []
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"errors"
      	"fmt"
      	"testing"
      	"time"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	now := time.Now()
      	leases := lib.Leases{"a": now, "b": now.Add(time.Hour), "c": now}
      	leases.Expire(now)
      	lib.Leases(nil).Expire(now)
      	if errs := lib.PingAll([]string{"a", "b"}, errors.New); len(leases) != 1 || fmt.Sprint(errs) != "[a b]" {
      		t.Error(leases, errs)
      	}
      }
