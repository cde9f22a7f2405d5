repo: https://github.com/fastify/fast-uri
commit: 62a776eda1777ec6cfbe62d3888cd61a52b723ff
task: |
  serialize writes userinfo, query and fragment as they are given, so a delimiter in one of them changes how the
  result is parsed: the userinfo "a.example/" takes over the host. Percent-encode, as UTF-8, every character that
  RFC 3986 does not allow literally in that component, and no other. Keep valid escapes, with their hex digits in
  upper case, and encode any other "%".
