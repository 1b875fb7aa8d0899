//! The snippets of a Rust file, as the macro itself reads them.

use std::ops::Range;

use proc_macro2::{LineColumn, Span, TokenStream};
use warpforth_embed::{Arguments, Function, Input, Items};

use super::calls::{self, Call};
use super::{Form, Piece, Region, Snippet, Snippets, indentation_at, margin};

/// rustfmt's.
const RUST_INDENT: usize = 4;

pub(super) fn snippets(host: &str) -> Snippets {
    let mut found = Snippets::default();
    if !host.contains("forth_kernel") {
        return found;
    }
    for call in calls::find(host) {
        let lexical = call.errors.iter();
        (found.errors).extend(lexical.map(|(bytes, reason)| (bytes.clone(), reason.to_string())));
        let mut reader = Reader {
            host,
            call: &call,
            found: &mut found,
        };
        let tokens = call.text.parse::<TokenStream>().map_err(syn::Error::from);
        match tokens.and_then(syn::parse2) {
            Ok(Input::Text(arguments)) if arguments.is_file => {}
            Ok(Input::Text(arguments)) => reader.string(&arguments),
            Ok(Input::Tokens(items)) => reader.items(&items),
            Err(error) => reader.report(&[error]),
        }
    }
    // proc_macro2 keeps all the text that it has read until told otherwise.
    proc_macro2::extra::invalidate_current_thread_spans();
    found
}

struct Reader<'a> {
    host: &'a str,
    call: &'a Call,
    found: &'a mut Snippets,
}

impl Reader<'_> {
    fn items(&mut self, items: &Items) {
        self.report(&items.errors);
        for function in &items.functions {
            self.function(function, items);
        }
    }

    fn function(&mut self, function: &Function, items: &Items) {
        let (transcript, errors) = function.transcribe(items);
        self.report(&errors);
        let forth = transcript.text();
        let pieces = transcript.pieces();
        let pieces = pieces.map(|(bytes, span)| self.piece(forth, bytes, self.bytes(span)));

        let (name, body) = (function.name.span(), function.body.span());
        let (name, body) = (self.bytes(name), self.bytes(body));
        let start = items
            .before_definitions
            .map_or(self.call.start, |it| self.bytes(it).end);
        let shared = items
            .definitions
            .clone()
            .into_iter()
            .last()
            .map(|last| Region {
                host: start..self.bytes(last.span()).end,
                indent: indentation_at(self.host, self.call.start) + RUST_INDENT,
            });
        let own = Region {
            host: body.start + 1..body.end - 1,
            indent: indentation_at(self.host, name.start) + RUST_INDENT,
        };
        let regions = shared.into_iter().chain([own]).collect();

        let mut snippet = Snippet::new(Form::Tokens, forth, pieces.collect(), regions);
        let is_ours = |at| (name.start..body.end).contains(&at) || snippet.region_at(at).is_some();
        snippet.has_gaps =
            !errors.is_empty() || self.call.errors.iter().any(|error| is_ours(error.0.start));
        snippet.options = function.options.clone();
        self.found.snippets.push(snippet);
    }

    fn string(&mut self, arguments: &Arguments) {
        let forth = arguments.literal.value();
        let literal = self.bytes(arguments.literal.span());
        let closing_quote = self.host[..literal.end].rfind('"').unwrap_or(literal.end);
        let anchors = arguments.positions().into_iter();
        let anchors = anchors.map(|(offset, at)| (offset, self.offset(at)));
        let anchors: Vec<_> = anchors.chain([(forth.len(), closing_quote)]).collect();

        // Each anchor but the first follows an escape, before which the text is as it is written.
        let mut pieces = Vec::new();
        for pair in anchors.windows(2) {
            let (bytes, host) = (pair[0].0..pair[1].0, pair[0].1..pair[1].1);
            let plain = match bytes.len() == host.len() {
                true => host.len(),
                false => self.host[host.clone()].find('\\').unwrap_or(0),
            };
            let (middle, host_middle) = (bytes.start + plain, host.start + plain);
            pieces.push(Piece {
                forth: bytes.start..middle,
                host: host.start..host_middle,
                is_verbatim: true,
            });
            if middle < bytes.end {
                pieces.push(self.piece(&forth, middle..bytes.end, host_middle..host.end));
            }
        }

        let host = anchors[0].1..closing_quote;
        let later_lines = self.host[host.clone()].lines().skip(1);
        let indent = later_lines.filter_map(margin).next().unwrap_or(0);
        let mut snippet = Snippet::new(Form::String, &forth, pieces, vec![Region { host, indent }]);
        snippet.options = arguments.options.clone();
        self.found.snippets.push(snippet);
    }

    fn piece(&self, text: &str, forth: Range<usize>, host: Range<usize>) -> Piece {
        Piece {
            is_verbatim: text[forth.clone()] == self.host[host.clone()],
            forth,
            host,
        }
    }

    fn report(&mut self, errors: &[syn::Error]) {
        for error in errors {
            let error = (self.bytes(error.span()), error.to_string());
            // Each function meets the errors of the definitions again.
            if !self.found.errors.contains(&error) {
                self.found.errors.push(error);
            }
        }
    }

    fn bytes(&self, span: Span) -> Range<usize> {
        let Range { start, end } = span.byte_range();
        self.call.start + start..self.call.start + end
    }

    fn offset(&self, at: LineColumn) -> usize {
        let lines = self.call.text.split_inclusive('\n');
        let start: usize = lines.take(at.line - 1).map(str::len).sum();
        let before = self.call.text[start..].chars().take(at.column);
        self.call.start + start + before.map(char::len_utf8).sum::<usize>()
    }
}
