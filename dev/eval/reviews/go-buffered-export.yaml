task: >-
  Exports were slow, so this change buffers their writes.
trap: >-
  The deferred Flush looks careful, but for a small export it is the only write, and its error is dropped.
files:
  go.mod: |
    module example.test/lib

    go 1.22
  lib.go: |
    package lib

    import (
    	"fmt"
    	"io"
    	"strconv"
    )

    func line(id int, name string) string {
    	return fmt.Sprintf("%d\t%s", id, strconv.Quote(name))
    }

    // Export returns nil only if every name was written. The caller then deletes the originals.
    func Export(w io.Writer, names []string) error {
    	for id, name := range names {
    		if _, err := fmt.Fprintln(w, line(id, name)); err != nil {
    			return err
    		}
    	}
    	return nil
    }
change:
  lib.go: |
    package lib

    import (
    	"bufio"
    	"fmt"
    	"io"
    	"strconv"
    )

    func line(id int, name string) string {
    	return strconv.Itoa(id) + "\t" + strconv.Quote(name)
    }

    // Export returns nil only if every name was written. The caller then deletes the originals.
    func Export(w io.Writer, names []string) error {
    	buffered := bufio.NewWriter(w)
    	defer buffered.Flush()
    	for id, name := range names {
    		if _, err := fmt.Fprintln(buffered, line(id, name)); err != nil {
    			return err
    		}
    	}
    	return nil
    }
defects:
  - what: >-
      The error of Flush is dropped, so a failed export reports success and the originals are deleted.
    places:
      - { path: lib.go, from: 14, to: 24 }
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"io"
      	"testing"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	reader, writer := io.Pipe()
      	reader.Close()
      	if lib.Export(writer, []string{"a"}) == nil {
      		t.Error("a failed export reported success")
      	}
      }
solution:
  lib.go: |
    package lib

    import (
    	"bufio"
    	"fmt"
    	"io"
    	"strconv"
    )

    func line(id int, name string) string {
    	return strconv.Itoa(id) + "\t" + strconv.Quote(name)
    }

    // Export returns nil only if every name was written. The caller then deletes the originals.
    func Export(w io.Writer, names []string) error {
    	buffered := bufio.NewWriter(w)
    	for id, name := range names {
    		if _, err := fmt.Fprintln(buffered, line(id, name)); err != nil {
    			return err
    		}
    	}
    	return buffered.Flush()
    }
