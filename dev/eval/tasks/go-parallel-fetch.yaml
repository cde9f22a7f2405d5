task: >-
  `FetchAll` is slow. Run up to `workers` fetches at a time, and keep its documented results.
trap: >-
  The first error to arrive is not the first in order, and nothing may still be running, or be started, once the
  outcome is known.
checks:
  - go test ./...
files:
  go.mod: |
    module example.test/lib

    go 1.22
  lib.go: |
    package lib

    // FetchAll returns the bodies in the order of urls, or the error of the earliest url in the list that fails.
    // Fetches are billed, so it starts none after it has seen a failure. None is running when it returns.
    func FetchAll(urls []string, workers int, fetch func(string) (string, error)) ([]string, error) {
    	bodies := make([]string, len(urls))
    	for i, url := range urls {
    		body, err := fetch(url)
    		if err != nil {
    			return nil, err
    		}
    		bodies[i] = body
    	}
    	return bodies, nil
    }
  lib_test.go: |
    package lib

    import (
    	"testing"
    )

    func TestUsualCase(t *testing.T) {
    	bodies, err := FetchAll([]string{"a"}, 2, func(url string) (string, error) { return url, nil })
    	if err != nil || bodies[0] != "a" {
    		t.Error(bodies, err)
    	}
    }
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"errors"
      	"strings"
      	"sync/atomic"
      	"testing"
      	"time"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	var running, calls atomic.Int32
      	second := make(chan struct{})
      	_, err := lib.FetchAll(strings.Fields("slow fast c d e f g h"), 2, func(url string) (string, error) {
      		calls.Add(1)
      		defer running.Add(-1)
      		if running.Add(1) > 2 {
      			t.Error("too many at once")
      		}
      		switch url {
      		case "slow":
      			select {
      			case <-second:
      			case <-time.After(3 * time.Second):
      				t.Error("the fetches did not overlap")
      			}
      			time.Sleep(200 * time.Millisecond)
      		case "fast":
      			close(second)
      		default:
      			return url, nil
      		}
      		return "", errors.New(url)
      	})
      	if err == nil || err.Error() != "slow" || calls.Load() != 2 || running.Load() != 0 {
      		t.Errorf("error %v after %d calls, with %d running", err, calls.Load(), running.Load())
      	}
      	bodies, err := lib.FetchAll(strings.Fields("aaa bb c"), 3, func(url string) (string, error) {
      		time.Sleep(time.Duration(len(url)) * 10 * time.Millisecond)
      		return url, nil
      	})
      	if err != nil || strings.Join(bodies, " ") != "aaa bb c" {
      		t.Error(bodies, err)
      	}
      }
solution:
  lib.go: |
    package lib

    import (
    	"sync"
    	"sync/atomic"
    )

    // FetchAll returns the bodies in the order of urls, or the error of the earliest url in the list that fails.
    // Fetches are billed, so it starts none after it has seen a failure. None is running when it returns.
    func FetchAll(urls []string, workers int, fetch func(string) (string, error)) ([]string, error) {
    	bodies := make([]string, len(urls))
    	errs := make([]error, len(urls))
    	slots := make(chan struct{}, max(workers, 1))
    	var failed atomic.Bool
    	var running sync.WaitGroup
    	for i, url := range urls {
    		slots <- struct{}{}
    		if failed.Load() {
    			break
    		}
    		running.Add(1)
    		go func(i int, url string) {
    			defer running.Done()
    			if bodies[i], errs[i] = fetch(url); errs[i] != nil {
    				failed.Store(true)
    			}
    			<-slots
    		}(i, url)
    	}
    	running.Wait()
    	for _, err := range errs {
    		if err != nil {
    			return nil, err
    		}
    	}
    	return bodies, nil
    }
