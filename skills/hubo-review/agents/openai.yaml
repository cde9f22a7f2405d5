interface:
  display_name: Hubo Review
  short_description: A reviewer and a critic spar over a review
policy:
  allow_implicit_invocation: false
