repo: https://github.com/alecthomas/kong
commit: c2c022974f3c19825f1b1d6f19931dd55e46e999
task: |
  Two commands may read the same environment variable into fields of different types, or with different enums. Today
  a value that suits the selected command is refused because it does not suit the other one. Only the commands that
  were selected may make a parse fail over such a value. A value that is wrong for the selected command must still
  be refused, as it is now.
