repo: https://github.com/alexflint/go-arg
commit: 4df403e82fa0b08abb40141dc44156959bdbd949
from: 1f6498e8a3123322667ff8b863c9d772d6123a14
task: |
  Add two fields to Config, which hold for subcommands too.

  - DefaultEnvName, a func(field reflect.StructField) string, names the environment variable of a field that has one
    but does not name it. The default stays the field's name in upper case.
  - AllHaveEnv, a bool, gives every option an environment variable, even with no env tag.

  A name in an env tag wins over both, and EnvPrefix applies to every name.
