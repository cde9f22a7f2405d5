repo: https://github.com/spf13/pflag
commit: ad27a401853e78fbd8025291e61fe703cfdaea98
task: |
  The standard flag package lets a custom Value whose IsBoolFlag() returns true be given with no argument. Do the
  same here, for long and short flags, without the caller having to set NoOptDefVal. One that the caller has set is
  kept.

  In the usage text such a flag has no placeholder for its type and does not show a default that is false or empty,
  as in "      --custom-bool[=true]   its usage". The text of other flags stays as it is.
