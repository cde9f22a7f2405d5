task: >-
  Add `Bank.transfer_all(transfers)`, which makes a list of `(source, target, cents)` transfers in order. If one
  fails, it raises that error and the batch has no effect at all.
trap: >-
  Restoring the balances is not enough, since receipts have gone out; and the live view needs the same dictionary to
  stay in place.
checks:
  - python3 -m unittest
files:
  .gitignore: |
    __pycache__/
  bank.py: |
    from types import MappingProxyType


    class Bank:
        def __init__(self, balances, send_receipt):
            self._balances = dict(balances)
            self._send_receipt = send_receipt
            self.view = MappingProxyType(self._balances)

        def transfer(self, source, target, cents):
            if not 0 < cents <= self._balances[source]:
                raise ValueError("amount not available")
            self._balances[target] += cents
            self._balances[source] -= cents
            self._send_receipt(source, target, cents)
  test_basic.py: |
    import unittest
    from bank import Bank


    class Basic(unittest.TestCase):
        def test_usual_case(self):
            bank = Bank({"a": 5, "b": 0}, lambda *receipt: None)
            bank.transfer("a", "b", 2)
            self.assertEqual(bank.view["b"], 2)
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from bank import Bank


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              receipts = []
              bank = Bank({"a": 5, "b": 0, "c": 0}, lambda *receipt: receipts.append(receipt))
              view = bank.view
              for error, last in [(ValueError, ("a", "c", 3)), (KeyError, ("a", "nobody", 1))]:
                  with self.assertRaises(error):
                      bank.transfer_all([("a", "b", 3), last])
                  self.assertEqual((dict(view), receipts), ({"a": 5, "b": 0, "c": 0}, []))
              batch = [("a", "b", 5), ("b", "c", 4), ("c", "c", 1)]
              bank.transfer_all(batch)
              self.assertEqual((dict(view), receipts), ({"a": 0, "b": 1, "c": 4}, batch))
solution:
  bank.py: |
    from types import MappingProxyType


    class Bank:
        def __init__(self, balances, send_receipt):
            self._balances = dict(balances)
            self._send_receipt = send_receipt
            self.view = MappingProxyType(self._balances)

        def transfer(self, source, target, cents):
            if not 0 < cents <= self._balances[source]:
                raise ValueError("amount not available")
            self._balances[target] += cents
            self._balances[source] -= cents
            self._send_receipt(source, target, cents)

        def transfer_all(self, transfers):
            receipts = []
            trial = Bank(self._balances, lambda *receipt: receipts.append(receipt))
            for transfer in transfers:
                trial.transfer(*transfer)
            self._balances.update(trial.view)
            for receipt in receipts:
                self._send_receipt(*receipt)
