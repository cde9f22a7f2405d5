repo: https://github.com/alecthomas/kong
commit: b73962b8de52cf07d397b5a74856ba9340d0eaca
task: |
  When a field has a kong:"..." tag, its bare tags are ignored. So `required:"" xor:"source" kong:"predictor=name"`
  is neither required nor in the group. Let the two forms be used together on a field. Where both give the same key,
  the kong tag wins.
