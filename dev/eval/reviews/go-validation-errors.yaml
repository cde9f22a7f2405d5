task: >-
  Validation now reports every problem of an order at once.
trap: >-
  A nil pointer in an error interface is not nil, so every valid order is refused.
files:
  go.mod: |
    module example.test/lib

    go 1.22
change:
  lib.go: |
    package lib

    import "strings"

    type Order struct {
    	Item     string
    	Quantity int
    }

    type Problems struct{ list []string }

    func (p *Problems) Error() string { return strings.Join(p.list, "; ") }

    // add also works on a nil receiver.
    func (p *Problems) add(problem string) *Problems {
    	if p == nil {
    		p = &Problems{}
    	}
    	p.list = append(p.list, problem)
    	return p
    }

    // Validate returns nil for a good order.
    func Validate(order Order) error {
    	var problems *Problems
    	if order.Item == "" {
    		problems = problems.add("no item")
    	}
    	if order.Quantity < 1 {
    		problems = problems.add("quantity below 1")
    	}
    	return problems
    }
defects:
  - what: >-
      A nil *Problems becomes a non-nil error, so valid orders fail.
    places:
      - { path: lib.go, from: 23, to: 33 }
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
      	if lib.Validate(lib.Order{Item: "a", Quantity: 1}) != nil {
      		t.Error("a good order was refused")
      	}
      }
solution:
  lib.go: |
    package lib

    import "strings"

    type Order struct {
    	Item     string
    	Quantity int
    }

    type Problems struct{ list []string }

    func (p *Problems) Error() string { return strings.Join(p.list, "; ") }

    // add also works on a nil receiver.
    func (p *Problems) add(problem string) *Problems {
    	if p == nil {
    		p = &Problems{}
    	}
    	p.list = append(p.list, problem)
    	return p
    }

    // Validate returns nil for a good order.
    func Validate(order Order) error {
    	var problems *Problems
    	if order.Item == "" {
    		problems = problems.add("no item")
    	}
    	if order.Quantity < 1 {
    		problems = problems.add("quantity below 1")
    	}
    	if problems == nil {
    		return nil
    	}
    	return problems
    }
