repo: https://github.com/alecthomas/kong
commit: 95675de5cece23b74afc6eb685e39cd1a8b19051
task: |
  Let the type of a command, flag or argument supply its own default tags, through a method Signature() string that
  returns them in the syntax of a struct tag, such as `cmd:"" name:"migrate" aliases:"mig,mg"`. Export an interface
  Signature for it.

  It must work for any kind of type and receiver, and for a field that is a nil pointer. A key in the field's own
  tag overrides the same key of the signature, and the other keys still hold. A blank signature is ignored.
