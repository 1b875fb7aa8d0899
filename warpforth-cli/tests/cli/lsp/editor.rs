//! An editor's side of the protocol, talking to the real program.

// The benchmark uses a part of it.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

pub struct Editor {
    folder: PathBuf,
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    requests: i32,
    /// The text of each open file, and its latest diagnostics, by URI.
    texts: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Value>,
}

impl Editor {
    pub fn new(folder: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpforth"));
        command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut editor = Self {
            folder: folder.to_owned(),
            input: server.stdin.take().unwrap(),
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
            requests: 0,
            texts: BTreeMap::new(),
            diagnostics: BTreeMap::new(),
        };
        let folders = json!([{ "uri": editor.uri(""), "name": "kernels" }]);
        let params = json!({ "capabilities": {}, "workspaceFolders": folders });
        editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    /// Ends the session as the protocol asks, and checks that the server then exits cleanly.
    pub fn quit(mut self) {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }

    pub fn uri(&self, name: &str) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');
        if name.starts_with("file:") {
            return name.to_owned();
        }
        let path = self.folder.join(name).to_string_lossy().replace('\\', "/");
        format!(
            "file:///{}",
            utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
        )
    }

    /// Opens a file with this text, or gives it this text.
    pub fn write(&mut self, name: &str, text: &str) {
        let uri = self.uri(name);
        self.diagnostics.remove(&uri);
        if self.texts.insert(uri.clone(), text.to_owned()).is_some() {
            let file = json!({ "uri": uri, "version": self.requests });
            let params = json!({ "textDocument": file, "contentChanges": [{ "text": text }] });
            return self.notify("textDocument/didChange", params);
        }
        let language = if name.ends_with(".rs") {
            "rust"
        } else {
            "forth"
        };
        let file = json!({ "uri": uri, "languageId": language, "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": file }));
    }

    pub fn close(&mut self, name: &str) {
        let uri = self.uri(name);
        self.texts.remove(&uri);
        self.notify(
            "textDocument/didClose",
            json!({ "textDocument": { "uri": uri } }),
        );
    }

    /// Waits for the first diagnostics since the file was written, or since this was last called.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        while !self.diagnostics.contains_key(&uri) {
            self.receive();
        }
        serde_json::from_value(self.diagnostics.remove(&uri).unwrap()).unwrap()
    }

    /// Sends `textDocument/METHOD` about a whole file.
    pub fn ask(&mut self, method: &str, name: &str) -> Value {
        let end = json!({ "line": u32::MAX >> 1, "character": 0 });
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": end });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "range": range });
        self.request(&format!("textDocument/{method}"), params)
            .unwrap()
    }

    /// Sends `textDocument/METHOD` about a place: the `‸` of `place`, whose text is in the file.
    pub fn ask_at(
        &mut self,
        method: &str,
        name: &str,
        place: &str,
        more: Value,
    ) -> Result<Value, String> {
        let text = &self.texts[&self.uri(name)];
        let start = text.find(&place.replace('‸', "")).expect(place);
        let before = &text[..start + place.find('‸').unwrap()];
        let line = before.rsplit('\n').next().unwrap();
        let mut params = more;
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = json!({
            "line": before.matches('\n').count(),
            "character": line.encode_utf16().count(),
        });
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.requests += 1;
        let request = Request::new(self.requests.into(), method.into(), params);
        Message::from(request).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let notification = Notification::new(method.into(), params);
        Message::from(notification).write(&mut self.input).unwrap();
    }

    fn receive(&mut self) -> Message {
        let message = Message::read(&mut self.output)
            .unwrap()
            .expect("the server has died");
        if let Message::Notification(Notification { params, .. }) = &message {
            let uri = params["uri"].as_str().unwrap().to_owned();
            self.diagnostics.insert(uri, params["diagnostics"].clone());
        }
        message
    }

    /// A file's text, from the editor or else from the disk.
    pub fn text(&self, name: &str) -> String {
        let uri = self.uri(name);
        self.texts.get(&uri).cloned().unwrap_or_else(|| {
            let root = if cfg!(windows) { "file:///" } else { "file://" };
            let path = percent_decode_str(&uri[root.len()..])
                .decode_utf8()
                .unwrap();
            std::fs::read_to_string(&*path).unwrap()
        })
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}
