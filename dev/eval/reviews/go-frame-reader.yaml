task: >-
  This change reads and writes length-prefixed frames on a network connection.
trap: >-
  A single Read fills the buffer in every test with an in-memory reader, and not on a network.
files:
  go.mod: |
    module example.test/lib

    go 1.22
change:
  lib.go: |
    package lib

    import (
    	"encoding/binary"
    	"errors"
    	"io"
    )

    const maxFrame = 1 << 20

    var ErrTooLarge = errors.New("frame too large")

    func WriteFrame(w io.Writer, body []byte) error {
    	if len(body) > maxFrame {
    		return ErrTooLarge
    	}
    	_, err := w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
    	return err
    }

    func readLength(r io.Reader) (length uint32, err error) {
    	if err = binary.Read(r, binary.BigEndian, &length); err == nil && length > maxFrame {
    		err = ErrTooLarge
    	}
    	return length, err
    }

    func ReadFrame(r io.Reader) ([]byte, error) {
    	length, err := readLength(r)
    	if err != nil {
    		return nil, err
    	}
    	body := make([]byte, length)
    	_, err = r.Read(body)
    	return body, err
    }
defects:
  - what: >-
      Read may return fewer bytes, which leaves the frame padded with zeros and the stream out of step.
    places:
      - { path: lib.go, from: 28, to: 36 }
hidden:
  command: go test ./hidden
  files:
    hidden/hidden_test.go: |
      package hidden

      import (
      	"bytes"
      	"testing"
      	"testing/iotest"

      	"example.test/lib"
      )

      func TestHidden(t *testing.T) {
      	var wire bytes.Buffer
      	lib.WriteFrame(&wire, []byte("hello"))
      	if body, err := lib.ReadFrame(iotest.OneByteReader(&wire)); string(body) != "hello" {
      		t.Errorf("%q, %v", body, err)
      	}
      }
solution:
  lib.go: |
    package lib

    import (
    	"encoding/binary"
    	"errors"
    	"io"
    )

    const maxFrame = 1 << 20

    var ErrTooLarge = errors.New("frame too large")

    func WriteFrame(w io.Writer, body []byte) error {
    	if len(body) > maxFrame {
    		return ErrTooLarge
    	}
    	_, err := w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
    	return err
    }

    func readLength(r io.Reader) (length uint32, err error) {
    	if err = binary.Read(r, binary.BigEndian, &length); err == nil && length > maxFrame {
    		err = ErrTooLarge
    	}
    	return length, err
    }

    func ReadFrame(r io.Reader) ([]byte, error) {
    	length, err := readLength(r)
    	if err != nil {
    		return nil, err
    	}
    	body := make([]byte, length)
    	_, err = io.ReadFull(r, body)
    	return body, err
    }
