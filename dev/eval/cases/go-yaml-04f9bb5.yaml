repo: https://github.com/goccy/go-yaml
commit: 04f9bb53f72ea66b15c198164c7195c87108d608
defect:
  what: >-
    A StructValidator is now handed a pointer to the struct and not its value, which breaks validators that look at
    the type that they are given.
  fixedBy: 25e5d9094248e480434ca87d9119e3d9ce7ac1d7
  probe:
    probe_test.go: |
      package yaml_test

      import (
        "errors"
        "testing"
        "github.com/goccy/go-yaml"
      )

      type probeConfig struct{ Port int }

      type probeValidator struct{}

      func (probeValidator) Struct(value interface{}) error {
        if _, ok := value.(probeConfig); !ok {
          return errors.New("not a config")
        }
        return nil
      }

      func TestProbe(t *testing.T) {
        var got probeConfig
        if err := yaml.UnmarshalWithOptions([]byte("port: 80\n"), &got, yaml.Validator(probeValidator{})); err != nil {
          t.Fatal(err)
        }
      }
