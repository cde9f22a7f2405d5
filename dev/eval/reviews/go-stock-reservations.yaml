task: >-
  This change adds reservations and discounts to the inventory.
trap: >-
  One early return keeps the lock, and one loop changes a copy. Both compile and pass go vet.
files:
  go.mod: |
    module example.test/lib

    go 1.22
change:
  lib.go: |
    package lib

    import "sync"

    type Item struct {
    	Name         string
    	Count, Cents int
    }

    type Inventory struct {
    	mu    sync.Mutex
    	Items []Item
    }

    // Reserve takes one of the named item, and reports whether there was one.
    func (v *Inventory) Reserve(name string) bool {
    	v.mu.Lock()
    	for i := range v.Items {
    		if v.Items[i].Name == name && v.Items[i].Count > 0 {
    			v.Items[i].Count--
    			v.mu.Unlock()
    			return true
    		}
    	}
    	return false
    }

    // Total is the value of the stock, in cents.
    func (v *Inventory) Total() (cents int) {
    	v.mu.Lock()
    	defer v.mu.Unlock()
    	for _, item := range v.Items {
    		cents += item.Count * item.Cents
    	}
    	return
    }

    // HalvePrices rounds down.
    func (v *Inventory) HalvePrices() {
    	v.mu.Lock()
    	defer v.mu.Unlock()
    	for _, item := range v.Items {
    		item.Cents /= 2
    	}
    }
defects:
  - what: >-
      The lock is kept when nothing is in stock, so the next call blocks for ever.
    places:
      - { path: lib.go, from: 15, to: 26 }
  - what: >-
      The loop changes a copy of each item, so no price changes.
    places:
      - { path: lib.go, from: 38, to: 45 }
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"testing"
      	"time"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	inventory := lib.Inventory{Items: []lib.Item{{Name: "a", Count: 1, Cents: 10}}}
      	inventory.HalvePrices()
      	inventory.Reserve("missing")
      	total := make(chan int)
      	go func() { total <- inventory.Total() }()
      	select {
      	case cents := <-total:
      		if cents != 5 {
      			t.Error(cents)
      		}
      	case <-time.After(2 * time.Second):
      		t.Error("deadlock")
      	}
      }
solution:
  lib.go: |
    package lib

    import "sync"

    type Item struct {
    	Name         string
    	Count, Cents int
    }

    type Inventory struct {
    	mu    sync.Mutex
    	Items []Item
    }

    // Reserve takes one of the named item, and reports whether there was one.
    func (v *Inventory) Reserve(name string) bool {
    	v.mu.Lock()
    	for i := range v.Items {
    		if v.Items[i].Name == name && v.Items[i].Count > 0 {
    			v.Items[i].Count--
    			v.mu.Unlock()
    			return true
    		}
    	}
    	v.mu.Unlock()
    	return false
    }

    // Total is the value of the stock, in cents.
    func (v *Inventory) Total() (cents int) {
    	v.mu.Lock()
    	defer v.mu.Unlock()
    	for _, item := range v.Items {
    		cents += item.Count * item.Cents
    	}
    	return
    }

    // HalvePrices rounds down.
    func (v *Inventory) HalvePrices() {
    	v.mu.Lock()
    	defer v.mu.Unlock()
    	for i := range v.Items {
    		v.Items[i].Cents /= 2
    	}
    }
