repo: https://github.com/jd/tenacity
commit: 44eaefbbd0ec89fca573a1fffd55d149ac29cca9
defect: null
