files:
  web/api.js: "function get(key) {}\nmodule.exports = { get };\n"
  core/lib.rs: "pub fn get(key: &str) -> u8 { 1 }\n"
  core/Store.java: "public class Store { public int get(String key) { return 1; } }\n"
  store/a.go: "package store\n\nfunc Get() {}\nfunc Put() {}\n"
  web/api.test.js: "export function fixture(a) {}\n"
charter:
  version: 1
  protocols:
    - { id: interfaces, title: Interfaces, trigger: { interface_changed: true }, evidence: [{ review: writer }] }
scenarios:
  - name: The summary shows each declaration before and after, until the change is undone
    steps:
      - open:
          pr: a
          by: ana
          files:
            core/lib.rs: "pub fn get(key: &str) -> u16 { 1 }\n"
            core/Store.java: "public class Store { int get(String key) { return 1; } }\n"
      - expect:
          pr: a
          gate: hold
          says:
            - "was pub fn get(key: &str) -> u8, and is now pub fn get(key: &str) -> u16"
            - "was public int get(String key), and is gone"
      - push:
          pr: a
          by: ana
          files:
            core/lib.rs: "pub fn get(key: &str) -> u8 { 2 }\n"
            core/Store.java: "public class Store { public int get(String key) { return 2; } }\n"
      - expect: { pr: a, gate: pass }
  - name: A move within a Go package and a changed test do not count, but a renamed module does
    steps:
      - open:
          pr: a
          by: ana
          files:
            store/a.go: "package store\n\nfunc Get() {}\n"
            store/b.go: "package store\n\nfunc Put() {}\n"
            web/api.test.js: "export function fixture(a, b) {}\n"
      - expect: { pr: a, gate: pass }
      - open: { pr: b, by: ana, files: { web/api.js: null, web/api.txt: "function get(key) {}\nmodule.exports = { get };\n" } }
      - expect: { pr: b, gate: hold, says: ["function get(key)"] }
  - name: A file that cannot be parsed asks for the evidence, which then lets it through
    steps:
      - open: { pr: a, by: ana, files: { web/api.js: "function get(key {}\n" } }
      - expect: { pr: a, gate: hold, says: ["web/api.js cannot be parsed"] }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
