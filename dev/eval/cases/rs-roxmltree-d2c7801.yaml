repo: https://github.com/RazrFalcon/roxmltree
commit: d2c7801624757d14f83ba543484479bcd56c3251
defect: null
