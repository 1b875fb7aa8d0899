//! Errors about the Rust around a kernel, which a macro cannot see and so leaves rustc to find.
//!
//! Both rest on one rule: in a pattern, a constant's name matches its value, and any other name
//! matches everything.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// Fails if a name that the kernel binds to an array's size is a Rust constant.
pub(crate) fn not_a_constant(name: &Ident) -> TokenStream {
    let message = format!(
        "`{name}` is a Rust constant, which a kernel cannot see\n\
         help: add `#[const({name} = …)]` and define Rust's from the kernel's module, or use a new \
         name for a size that each launch gives"
    );
    let assertion = quote_spanned!(name.span()=> ::core::assert!(is_free, #message););
    let is_free = Ident::new("is_free", name.span());
    quote! {
        #[allow(non_snake_case, unreachable_patterns, unused_variables, clippy::all, clippy::pedantic)]
        const _: () = {
            let #is_free = ::core::matches!(0, #name) && ::core::matches!(1, #name);
            #assertion
        };
    }
}

/// Fails inside an `impl`, where a constant's bare name is not in scope.
pub(crate) fn outside_impl(unique: &str, conditions: &TokenStream) -> TokenStream {
    let (mark, check) = (
        format_ident!("__MARK_{unique}"),
        format_ident!("__CHECK_{unique}"),
    );
    let message = "`forth_kernel!` cannot stand inside an `impl`, since each kernel has a module\n\
                   help: move it out, and call the kernel's function from a method";
    quote! {
        #conditions
        #[allow(dead_code, non_upper_case_globals)]
        const #mark: ::core::primitive::u8 = 0;
        #conditions
        #[allow(dead_code, non_snake_case, non_upper_case_globals, unreachable_patterns, unused_variables)]
        const #check: [(); { ::core::assert!(!::core::matches!(1, #mark), #message); 0 }] = [];
    }
}
