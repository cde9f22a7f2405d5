repo: https://github.com/go-viper/mapstructure
commit: 21da84398aec0a6d7d7f0dc828466321ff78b4e6
defect: null
