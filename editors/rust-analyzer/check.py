"""Checks what docs/editors.md says of rust-analyzer, against the real one.

Usage: python3 editors/rust-analyzer/check.py [PATH-OF-RUST-ANALYZER]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 120

MANIFEST = f"""
[package]
name = "edited"
edition = "2024"

[workspace]

[dependencies]
warpforth = {{ path = "{REPOSITORY}", default-features = false }}

[build-dependencies]
warpforth-build = {{ path = "{REPOSITORY}/warpforth-build" }}
"""

PROGRAM = """
warpforth::include_kernels!();
warpforth::forth_kernel!(file = "by-file.forth");
warpforth::forth_kernel! {
    fn by_tokens(a: i32, b: i32) { a b + . }
}

fn main() {
    let _ = by_script(1);
    let _ = by_file(1);
    let _ = by_tokens(1, 2);
    let _ = by_tokens::PTX;
}
"""


def kernel(name: str, params: str, body: str = "") -> str:
    declared = "".join(f"\\! param {param} i32\n{param} .\n" for param in params)
    return f"\\! kernel {name}\n{declared}{body}\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "src").mkdir()
        (root / "kernels").mkdir()
        shutil.copy(REPOSITORY / "Cargo.lock", root)
        (root / "Cargo.toml").write_text(MANIFEST)
        (root / "build.rs").write_text('fn main() { warpforth_build::compile("kernels"); }')
        (root / "src/main.rs").write_text(PROGRAM)
        (root / "by-file.forth").write_text(kernel("by-file", "a"))
        (root / "kernels/a.forth").write_text(kernel("by-script", "a", "SWPA"))
        editor = Editor(root, sys.argv[1] if len(sys.argv) > 1 else "rust-analyzer")
        try:
            check(editor, root)
        finally:
            editor.quit()


def check(editor: "Editor", root: Path) -> None:
    expect("a failed build script is named", editor.problems, "the build script has failed")

    (root / "kernels/a.forth").write_text(kernel("by-script", "a"))
    editor.request("rust-analyzer/rebuildProcMacros")
    expect("a rebuild brings its kernels back", lambda: editor.hover("by_script(1"), "(a: ")

    (root / "kernels/a.forth").write_text(kernel("by-script", "ab"))
    editor.save()
    expect("include_kernels! follows its files", lambda: editor.hover("by_script(1"), ", b: ")

    (root / "by-file.forth").write_text(kernel("by-file", "ab"))
    editor.edit(PROGRAM.replace('.forth")', '.forth",)'))
    expect("`file =` follows an edit of its call", lambda: editor.hover("by_file(1"), ", b: ")

    editor.edit(PROGRAM.replace("b: i32", "b: &mut [f3]"))
    expect("a half-typed parameter is reported", editor.problems, "cannot hold `f3`")
    expect("and its function stays", lambda: editor.hover("by_tokens(1"), "fn by_tokens")

    editor.edit(PROGRAM)
    expect("a kernel is renamed", lambda: editor.renamed_lines("by_tokens(a"), "[4, 10, 11]")


def expect(claim: str, observe: Callable[[], str], wanted: str) -> None:
    """Waits for the server, which works in the background."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while wanted not in (seen := observe()):
        if time.monotonic() > deadline:
            sys.exit(f"not true: {claim}\n{seen}")
        time.sleep(1)
    print(f"ok: {claim}", flush=True)


class Editor:
    """A client with the crate's main.rs open."""

    def __init__(self, root: Path, program: str) -> None:
        environment = {**os.environ, "CARGO_TARGET_DIR": str(REPOSITORY / "target/rust-analyzer")}
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([program], stdin=pipe, stdout=pipe, env=environment)
        self.file = {"uri": (root / "src/main.rs").as_uri()}
        self.text = PROGRAM
        self.count = 0
        self.is_loaded = False
        self.request(
            "initialize",
            rootUri=root.as_uri(),
            capabilities={"experimental": {"serverStatusNotification": True}},
            initializationOptions={"cachePriming": {"enable": False}},
        )
        self.send("initialized")
        while not self.is_loaded:
            self.receive()
        opened = {**self.file, "languageId": "rust", "version": 0, "text": self.text}
        self.send("textDocument/didOpen", textDocument=opened)

    def edit(self, text: str) -> None:
        self.text = text
        self.count += 1
        file = {**self.file, "version": self.count}
        self.send("textDocument/didChange", textDocument=file, contentChanges=[{"text": text}])

    def save(self) -> None:
        self.send("textDocument/didSave", textDocument=self.file)

    def problems(self) -> str:
        return str(self.request("textDocument/diagnostic", textDocument=self.file))

    def hover(self, place: str) -> str:
        return str(self.request("textDocument/hover", **self.at(place)))

    def renamed_lines(self, place: str) -> str:
        answer = self.request("textDocument/rename", newName="other", **self.at(place))
        files = answer.get("result", {}).get("documentChanges", [])
        edits = [edit for file in files for edit in file["edits"]]
        return f"{sorted(edit['range']['start']['line'] for edit in edits)} from {answer}"

    def at(self, place: str) -> dict[str, Any]:
        lines = self.text[: self.text.index(place)].split("\n")
        position = {"line": len(lines) - 1, "character": len(lines[-1])}
        return {"textDocument": self.file, "position": position}

    def quit(self) -> None:
        self.server.kill()
        self.server.wait()

    def request(self, method: str, **params: Any) -> dict[str, Any]:
        self.count += 1
        self.write({"id": self.count, "method": method, "params": params or None})
        while "method" in (message := self.receive()):
            pass
        return message

    def send(self, method: str, **params: Any) -> None:
        self.write({"method": method, "params": params})

    def write(self, message: dict[str, Any]) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        message: dict[str, Any] = json.loads(self.server.stdout.read(length))
        if message.get("method") == "experimental/serverStatus":
            self.is_loaded = message["params"]["quiescent"]
        return message


if __name__ == "__main__":
    main()
