repo: https://github.com/RazrFalcon/roxmltree
commit: 3b0944785e09600c97e7e5a1ee62a7a77a2162e6
defect: null
