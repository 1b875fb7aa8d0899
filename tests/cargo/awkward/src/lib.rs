//! Kernels with awkward names and comments, under strict lints.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unreachable_pub, unused_qualifications)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]

#[cfg(injected)]
compile_error!("a file's name has given cargo an instruction");

warpforth::include_kernels!();

/// The same kernels by the macro.
pub mod by_macro {
    warpforth::forth_kernel!(file = "kernels/names.forth");
    warpforth::forth_kernel!(file = "kernels/comment.forth");
    warpforth::forth_kernel!(r"\! kernel main", name = r#loop);
}

#[no_implicit_prelude]
mod private {
    ::warpforth::forth_kernel!(file = "kernels/names.forth", native = true);
    ::warpforth::forth_kernel! { fn never_called() {} }
}

warpforth::forth_kernel! {
    #[allow(unused_parameter)]
    #[native]
    pub fn r#fn(
        foo: f16,
        N: u8,
        r#in: &[bf16],
        maybe: Option<&[f32]>,
        #[optional] perhaps: &mut [f32],
        rows: &[&[i32]],
        columns: &mut [&mut [i32]],
        #[reduce(max)] most: &mut u32,
    ) {}
}

#[cfg(test)]
mod tests {
    use warpforth::Device;

    #[test]
    fn every_name_reaches_its_kernel() {
        let mut digits = [0];
        let launch = crate::self_(&mut digits, 1, 2, 3, 4, 5, 6, 7, 8);
        launch.launch(&Device::cpu()).unwrap();
        assert_eq!(digits, [12_345_678]);
        assert_eq!(crate::self_::PTX, crate::by_macro::self_::PTX);
        for launch in [
            crate::_2d_sum(),
            crate::f32(),
            crate::r#gen(),
            crate::main_(),
            crate::comment(),
            crate::r#type::r#type(),
            crate::_2d_größe::größe(),
            crate::by_macro::r#loop(),
        ] {
            launch.grid(1).block(1).launch(&Device::cpu()).unwrap();
        }
    }

    #[test]
    fn spirv_is_embedded_both_ways() {
        const MAGIC: u32 = 0x0723_0203;
        assert_eq!(crate::self_::SPIRV[0], MAGIC);
        assert_eq!(crate::self_::SPIRV, crate::by_macro::self_::SPIRV);
    }

    #[test]
    fn options_reach_the_compiler() {
        let mut x = [2.0];
        crate::scaled(&mut x).launch(&Device::cpu()).unwrap();
        assert_eq!(x, [15.0]);
        assert!(crate::scaled::PTX.contains(".target sm_86"));
        assert!(!crate::scaled::PTX.contains("fma"));
        assert!(!crate::scaled::PTX.contains(".loc"));
    }
}
