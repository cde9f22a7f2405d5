repo: https://github.com/jd/tenacity
commit: cb320c4d80d8af7e8953dbf40224172a06b9b977
task: |
  A Retrying object cannot be sent to another process, because pickle fails on it. Make it picklable, before or
  after it has been used, together with the strategies that come with the library. The restored object retries as
  the original does, and starts with empty statistics.
