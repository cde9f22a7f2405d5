repo: https://github.com/jd/tenacity
commit: 868c60b80cd84273bf15a8b3f5c2026776728e5f
task: |
  With enabled=False a decorated function runs once and its exception comes out unchanged, but a block of code that
  is retried by iterating over the retrying object ignores the setting. Make every such form honour it in the same
  way.
