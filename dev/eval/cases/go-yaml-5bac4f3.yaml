repo: https://github.com/goccy/go-yaml
commit: 5bac4f35d4fd82000d432efc069115a700eeabd8
defect:
  what: >-
    The comment map is now emptied after the input is parsed, so CommentToMap loses the comments that are not
    collected again while decoding, as when the target is a struct.
  fixedBy: d225e247cc000901b7e5a523c827b7a6e192f74f
  probe:
    probe_test.go: |
      package yaml_test

      import (
        "testing"
        "github.com/goccy/go-yaml"
      )

      func TestProbe(t *testing.T) {
        var got struct{ Port int }
        comments := yaml.CommentMap{}
        err := yaml.UnmarshalWithOptions([]byte("# where to listen\nport: 80\n"), &got, yaml.CommentToMap(comments))
        if err != nil || len(comments) == 0 {
          t.Fatal(comments, err)
        }
      }
