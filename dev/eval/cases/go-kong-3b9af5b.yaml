repo: https://github.com/alecthomas/kong
commit: 3b9af5bdced7d12010db4133bf3d0ef0d1f6c3ee
defect: null
