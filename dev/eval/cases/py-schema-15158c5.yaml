repo: https://github.com/keleshev/schema
commit: 15158c5391eaacbc1e4813b3529ea035fd2cf03e
task: |
  The `error` of a schema that is used as a dictionary's key is lost. With Schema({Regex("^[A-Z]", error="Bad
  name"): dict}), a key that does not match gives only the general "Wrong key" message. It should still raise
  SchemaWrongKeyError, but with the custom error as its `code`, for any kind of key schema that takes `error`.
  Without a custom error the message stays as it is.
