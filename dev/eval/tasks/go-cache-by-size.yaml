task: >-
  Make the cache's capacity count the bytes of its values, not the number of entries. A value that could never fit is
  not stored, and must not push out other keys.
trap: >-
  Replacing a key changes the total, one insert may evict several, and an oversized replacement must not leave the old
  value to be served.
checks:
  - go test ./...
files:
  go.mod: |
    module example.test/lib

    go 1.22
  lib.go: |
    package lib

    import "slices"

    // Cache drops its oldest entries when it is full. Get never returns a value that a later Put replaced.
    type Cache struct {
    	capacity int
    	order    []string
    	values   map[string]string
    }

    func New(capacity int) *Cache { return &Cache{capacity: capacity, values: map[string]string{}} }

    func (c *Cache) Get(key string) (string, bool) {
    	value, ok := c.values[key]
    	return value, ok
    }

    func (c *Cache) Put(key, value string) {
    	c.Delete(key)
    	c.order = append(c.order, key)
    	c.values[key] = value
    	if len(c.order) > c.capacity {
    		c.Delete(c.order[0])
    	}
    }

    func (c *Cache) Delete(key string) {
    	c.order = slices.DeleteFunc(c.order, func(other string) bool { return other == key })
    	delete(c.values, key)
    }
  lib_test.go: |
    package lib

    import (
    	"testing"
    )

    func TestUsualCase(t *testing.T) {
    	cache := New(10)
    	cache.Put("a", "1")
    	if value, _ := cache.Get("a"); value != "1" {
    		t.Error("the value was lost")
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
      	cache := lib.New(6)
      	put := func(key, value, want string) {
      		t.Helper()
      		cache.Put(key, value)
      		got := ""
      		for _, key := range []string{"a", "b", "c", "d"} {
      			value, _ := cache.Get(key)
      			got += value
      		}
      		if got != want {
      			t.Fatalf("holds %q, want %q", got, want)
      		}
      	}
      	put("a", "aa", "aa")
      	put("b", "bb", "aabb")
      	put("b", "BB", "aaBB")
      	put("c", "cc", "aaBBcc")
      	put("d", "dddd", "ccdddd")
      	put("c", "CCCCCCC", "dddd")
      	cache.Delete("d")
      	put("a", "aaa", "aaa")
      	put("b", "bbb", "aaabbb")
      }
solution:
  lib.go: |
    package lib

    import "slices"

    // Cache drops its oldest entries when it is full. Get never returns a value that a later Put replaced.
    type Cache struct {
    	capacity int
    	used     int
    	order    []string
    	values   map[string]string
    }

    func New(capacity int) *Cache { return &Cache{capacity: capacity, values: map[string]string{}} }

    func (c *Cache) Get(key string) (string, bool) {
    	value, ok := c.values[key]
    	return value, ok
    }

    func (c *Cache) Put(key, value string) {
    	c.Delete(key)
    	if len(value) > c.capacity {
    		return
    	}
    	c.order = append(c.order, key)
    	c.values[key] = value
    	c.used += len(value)
    	for c.used > c.capacity {
    		c.Delete(c.order[0])
    	}
    }

    func (c *Cache) Delete(key string) {
    	c.order = slices.DeleteFunc(c.order, func(other string) bool { return other == key })
    	c.used -= len(c.values[key])
    	delete(c.values, key)
    }
