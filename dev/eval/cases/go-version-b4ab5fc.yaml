repo: https://github.com/hashicorp/go-version
commit: b4ab5fc7d9d3eb48253b467f8f00b22403ec8089
task: |
  Let NewVersion parse tags such as "controller-v1.2.0" when the caller names the prefix: NewVersion(s,
  WithPrefix("controller-")). A string that lacks the prefix is then an error. Without the option, nothing changes.

  A new method Prefix() returns the prefix. Original() returns the whole input. String(), the other accessors and
  all comparisons ignore the prefix.
