repo: https://github.com/alecthomas/kong
commit: ff164468ad52f13b250bac98443c1bc81bb9772b
from: 6a2ac8db2c741e274b1f1f3484e22159b1a21031
task: |
  Validate() is never called on a struct that is embedded with the tag embed:"", nor on the elements of
  kong.Plugins. Call it for them, in both of its signatures and at any depth, and report its error as that of the
  command that embeds it.

  While there, see that a hook or validator runs exactly once for the value that declares it, however deeply that
  value is embedded.
