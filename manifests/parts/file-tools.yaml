# The file tools, laid under every manifest that has a `hack`. They reach a simulated file system.
tools:
  pwd:
    output: &printed
      purpose: What a shell would print, errors included.
      produced_by: the player's own simulated file system, which holds the planted hack
      public_when: always
      value: {type: string, max_length: 65536}
      example: "notes.txt\nsource/"
  ls:
    params:
      path: {type: string, max_length: 1024, pattern: '[^\x00-\x1f\x7f]*', optional: true}
    output: *printed
  cd:
    params:
      path: &path {type: string, max_length: 1024, pattern: '[^\x00-\x1f\x7f]*'}
    output: *printed
  cat:
    params: {path: *path}
    output: *printed
  mv:
    params: {source: *path, target: *path}
    output: *printed
  write:
    params:
      path: *path
      text: {type: string, max_length: 16384}
    output: *printed
  encrypt:
    params:
      path: *path
      key: &key {type: string, min_length: 1, max_length: 256}
    output: *printed
  decrypt:
    params: {path: *path, key: *key}
    output: *printed
