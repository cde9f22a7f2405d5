repo: https://github.com/tkem/cachetools
commit: 2aeffb0448b06151c60b239f95a139d58dc458fd
defect: null
