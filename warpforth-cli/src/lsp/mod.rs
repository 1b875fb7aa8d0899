//! The language server.
//!
//! `server` receives the messages, `workspace` holds the open files, and `check` runs the front end
//! on one of them. Each other module is a feature: a function from a checked file to an answer.
//! Nothing is incremental, since the front end takes milliseconds.

mod capabilities;
mod check;
mod completion;
mod diagnostics;
mod document;
mod highlight;
mod hints;
mod hover;
mod navigation;
mod outline;
mod rename;
mod server;
mod shipped;
mod workspace;

use anyhow::Result;
use lsp_server::Connection;
use serde_json::json;

/// Serves one editor on standard input and output, until it says to exit.
pub(crate) fn serve() -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let params = serde_json::from_value(params)?;
    let answer = json!({
        "capabilities": capabilities::of_server(),
        "serverInfo": { "name": "warpforth", "version": env!("CARGO_PKG_VERSION") },
    });
    connection.initialize_finish(id, answer)?;
    server::Server::new(connection, &params).run()?;
    Ok(threads.join()?)
}
