repo: https://github.com/alecthomas/kong
commit: 78d4066dabe5432d604eb28ab5376a3ad1708e29
defect: null
