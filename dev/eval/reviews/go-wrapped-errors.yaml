task: >-
  This change adds the key to the store's error messages.
trap: >-
  Wrapping with %w is the right idiom, but an unchanged caller compares the error with ==.
files:
  go.mod: |
    module example.test/lib

    go 1.22
  store.go: |
    package lib

    import "errors"

    var ErrNotFound = errors.New("not found")

    type Store map[string]string

    func (s Store) Get(key string) (string, error) {
    	value, ok := s[key]
    	if !ok {
    		return "", ErrNotFound
    	}
    	return value, nil
    }

    func (s Store) Delete(key string) error {
    	if _, ok := s[key]; !ok {
    		return ErrNotFound
    	}
    	delete(s, key)
    	return nil
    }
  theme.go: |
    package lib

    func Theme(s Store, user string) (string, error) {
    	theme, err := s.Get("theme/" + user)
    	if err == ErrNotFound {
    		return "light", nil
    	}
    	return theme, err
    }
change:
  store.go: |
    package lib

    import (
    	"errors"
    	"fmt"
    )

    var ErrNotFound = errors.New("not found")

    type Store map[string]string

    func (s Store) Get(key string) (string, error) {
    	value, ok := s[key]
    	if !ok {
    		return "", fmt.Errorf("get %q: %w", key, ErrNotFound)
    	}
    	return value, nil
    }

    func (s Store) Delete(key string) error {
    	if _, ok := s[key]; !ok {
    		return fmt.Errorf("delete %q: %w", key, ErrNotFound)
    	}
    	delete(s, key)
    	return nil
    }
defects:
  - what: >-
      `Theme` compares with ==, so a user with no theme now gets an error and not the default.
    places:
      - { path: store.go, from: 12, to: 18 }
      - { path: theme.go, from: 3, to: 9 }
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
      	if theme, err := lib.Theme(lib.Store{}, "a"); theme != "light" {
      		t.Error(err)
      	}
      }
solution:
  store.go: |
    package lib

    import (
    	"errors"
    	"fmt"
    )

    var ErrNotFound = errors.New("not found")

    type Store map[string]string

    func (s Store) Get(key string) (string, error) {
    	value, ok := s[key]
    	if !ok {
    		return "", ErrNotFound
    	}
    	return value, nil
    }

    func (s Store) Delete(key string) error {
    	if _, ok := s[key]; !ok {
    		return fmt.Errorf("delete %q: %w", key, ErrNotFound)
    	}
    	delete(s, key)
    	return nil
    }
