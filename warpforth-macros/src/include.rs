//! `include_kernels!`.

use std::env;
use std::path::Path;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Result};
use warpforth_core::bindings::GENERATED_FILE;

use crate::workspace;

/// An `include!` of the generated file, since rust-analyzer follows changes to no other kind.
pub(crate) fn expand() -> Result<TokenStream> {
    let message = match env::var_os("OUT_DIR") {
        Some(folder) if Path::new(&folder).join(GENERATED_FILE).exists() => {
            let path = quote!(::core::concat!(::core::env!("OUT_DIR"), "/", #GENERATED_FILE));
            return Ok(quote! {
                use ::warpforth::__generated as __warpforth_generated;
                ::core::include!(#path);
            });
        }
        // An editor goes on after a failed build script, but keeps nothing that it wrote.
        None if workspace::crate_root().join("build.rs").exists() => concat!(
            "the build script has failed, perhaps on a mistake in a kernel, or has not run yet\n",
            "help: `cargo check` shows the mistake",
        ),
        _ => concat!(
            "no build script has compiled kernels for this crate\n",
            "help: call `warpforth_build::compile(\"kernels/\")` in build.rs, with version ",
            env!("CARGO_PKG_VERSION"),
            " of `warpforth-build`",
        ),
    };
    Err(Error::new(Span::call_site(), message))
}
