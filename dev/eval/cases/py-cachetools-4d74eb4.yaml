repo: https://github.com/tkem/cachetools
commit: 4d74eb46f507d231faa20f96c4285d36d38e021b
defect: null
