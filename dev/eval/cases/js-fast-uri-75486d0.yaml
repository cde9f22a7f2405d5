repo: https://github.com/fastify/fast-uri
commit: 75486d041b89d36d88f36c119cd8dc492174071d
task: |
  A "%" that is not followed by two hex digits is silently repaired or let through. Treat it as malformed in every
  component of a URI.

  - parse sets `error` to "URI contains malformed percent-encoding.", unless it has another error to report.
  - normalize returns such a string unchanged, equal finds it equal to nothing, and resolve throws that error for
    either argument.

  This is about syntax only: escapes need not be valid UTF-8. What is accepted between the brackets of an IPv6 host
  stays accepted.
