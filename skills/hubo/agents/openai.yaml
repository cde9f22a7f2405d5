interface:
  display_name: Hubo
  short_description: A worker and a reviewer spar over a change
policy:
  allow_implicit_invocation: false
