repo: https://github.com/jd/tenacity
commit: 70083b802cd37f15ad5a7bece152fc2d8e7ed4ec
task: |
  When Retrying is used as a context manager, the logging callbacks call the function '<unknown>'. Add an optional
  argument `name` to the retrying classes, which copy() keeps and can override. str() of a retrying object is its
  name, or '<unknown>'.

  Add RetryCallState.get_fn_name(), which gives the qualified name of the function if there is one, and otherwise
  that of the retrying object. All the logging callbacks use it.
