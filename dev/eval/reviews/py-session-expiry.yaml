task: >-
  Sessions now expire after 30 idle minutes, and tokens may come with a scheme.
trap: >-
  `timedelta.seconds` and `lstrip` each do almost what they seem to, and work on the obvious examples.
files:
  .gitignore: |
    __pycache__/
change:
  sessions.py: |
    from datetime import timedelta

    IDLE_LIMIT = timedelta(minutes=30)


    def token_of(header):
        """Tokens are hexadecimal. The header is the bare token, or "Bearer " and the token."""
        return header.lstrip("Bearer ")


    def is_expired(last_seen, now):
        return (now - last_seen).seconds > IDLE_LIMIT.seconds


    def purge(sessions, now):
        """`sessions` maps each token to the time at which it was last seen."""
        for token, last_seen in list(sessions.items()):
            if is_expired(last_seen, now):
                del sessions[token]
defects:
  - what: >-
      `lstrip` removes a set of characters, so a token that begins with a or e is damaged.
    places:
      - { path: sessions.py, from: 6, to: 8 }
  - what: >-
      `.seconds` leaves out whole days, so a session is valid again for 30 minutes each day.
    places:
      - { path: sessions.py, from: 11, to: 12 }
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from datetime import datetime
      from sessions import is_expired, token_of


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              self.assertEqual(token_of("Bearer ea12"), "ea12")
              self.assertTrue(is_expired(datetime(2024, 1, 1), datetime(2024, 1, 2, 0, 5)))
solution:
  sessions.py: |
    from datetime import timedelta

    IDLE_LIMIT = timedelta(minutes=30)


    def token_of(header):
        """Tokens are hexadecimal. The header is the bare token, or "Bearer " and the token."""
        return header.removeprefix("Bearer ")


    def is_expired(last_seen, now):
        return now - last_seen > IDLE_LIMIT


    def purge(sessions, now):
        """`sessions` maps each token to the time at which it was last seen."""
        for token, last_seen in list(sessions.items()):
            if is_expired(last_seen, now):
                del sessions[token]
