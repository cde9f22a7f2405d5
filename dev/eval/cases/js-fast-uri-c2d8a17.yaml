repo: https://github.com/fastify/fast-uri
commit: c2d8a1754541147fea0f437b5c03b4550b74f8c9
task: |
  serialize and normalize rewrite reserved characters in a path: "a;b" becomes "a%3Bb", and "%3A" becomes ":". RFC
  3986 says that these are different URIs, and equal should too. Keep every character that the RFC allows literally
  in a path, keep escapes of reserved characters (with upper-case hex), and encode all else as UTF-8.

  The one exception is a colon that would make a relative reference look as if it had a scheme, which is written
  "%3A".
