repo: https://github.com/zonyitoo/rust-ini
commit: 22edee4058954833fcbbb7a75fb41f9d8fdbaa22
defect:
  what: >-
    Any line that begins with a space or tab is now read as a key. An indented section header or comment becomes a
    part of the next key, and indented keys keep their indentation, so files that used to load give wrong sections
    and keys.
  fixedBy: a03361b0a2c57a0e564f4c1f3ee2ee1bb33a2758
  probe:
    tests/probe.rs: |
      #[test]
      fn probe() {
          let file = ini::Ini::load_from_str("[one]\na=1\n  [two]\nb=2\n").unwrap();
          assert_eq!(file.get_from(Some("two"), "b"), Some("2"));
      }
