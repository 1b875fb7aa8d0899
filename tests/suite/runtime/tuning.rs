//! Variants, and the choice among them.

use warpforth::{Device, Error};
use warpforth_core::{NoFiles, Options, Source, compile_instances};

use crate::support::{Outcome, Suite};

warpforth::forth_kernel! {
    /// Adds one to each element, after a wait that one variant lacks.
    #[variants(WAIT = [30000, 0, 60000], BLOCK = [32, 64])]
    #[block(BLOCK)]
    #[grid(N / BLOCK)]
    fn bump(x: &mut [u32; N], noise: &mut [u32; N]) {
        GLOBAL-ID N < IF
            GLOBAL-ID  GLOBAL-ID 0= WAIT AND 0 ?DO  DUP * I XOR  LOOP  noise GLOBAL-ID TH!
            x GLOBAL-ID TH@ 1+  x GLOBAL-ID TH!
        THEN
    }

    /// Adds one grid to another and counts the cells, where the default faults.
    #[types(T = [i32, u8])]
    #[variants(PAST = [1, 0])]
    #[threads(w, h)]
    #[native]
    fn add_grid<T>(x: &[[T; w]; h], #[strided] y: &mut [[T; w]; h], #[reduce(+)] count: &mut i32) {
        x GLOBAL-Y PAST + GLOBAL-X AT@  y GLOBAL-Y GLOBAL-X AT@ +  y GLOBAL-Y GLOBAL-X AT!
        1 +TO count
    }

    /// The default faults.
    #[variants(PAST = [1, 0])]
    #[threads(1)]
    fn bump_last(rows: &mut [&mut [i32]]) {
        rows 0 TH@ { row -- }
        1 row  row LENGTH 1- PAST +  TH+!
    }
}

pub fn register(suite: &mut Suite) {
    tests!(suite.on_cpu: a_launch_names_a_variant, a_variant_that_faults_is_passed_over);
    for device in ["cpu", "vulkan", "cuda"] {
        suite.on_device(
            device,
            "runtime::tuning::changes_data_once",
            changes_data_once,
        );
    }
    #[cfg(feature = "cudarc-0-19")]
    tests!(suite.on_cuda: a_cudarc_slice_is_changed_once);
    #[cfg(feature = "ndarray")]
    for device in ["cpu", "native", "vulkan", "cuda"] {
        let name = "runtime::tuning::a_generic_kernel_is_tuned_on_views";
        suite.on_device(device, name, a_generic_kernel_is_tuned_on_views);
    }
    tests!(suite.test: invalid_combinations_are_left_out, mistakes_are_errors);
}

fn a_launch_names_a_variant(device: &Device) -> Outcome {
    let (mut x, mut noise) = ([0; 100], [0; 100]);
    let ran = bump(&mut x, &mut noise)
        .variant("block", 64)
        .variant("WAIT", 0);
    assert_eq!(ran.__launch_traced(device)?.unwrap().block, [64, 1, 1]);
    assert_eq!((x, noise[0]), ([1; 100], 0));
    let default = bump(&mut x, &mut noise).explain(device)?.variant;
    assert_eq!(default, [("WAIT", 30000), ("BLOCK", 32)]);
    let unknown = bump(&mut x, &mut noise).variant("BLOCK", 96).launch(device);
    assert_error!(
        unknown,
        InvalidArgument,
        "BLOCK = 96",
        "WAIT = 0, BLOCK = 64"
    );
    Ok(())
}

fn changes_data_once(device: &Device) -> Outcome {
    let (mut x, mut noise) = (device.copyin(&[5; 71])?, [0; 70]);
    let (_, mut skewed) = x.split_at_mut(1)?;
    bump(&mut skewed, &mut noise).tuned().launch(device)?;
    let chosen = bump(&mut skewed, &mut noise).tuned().explain(device)?;
    let mut host = [5; 70];
    bump(&mut host, &mut noise).tuned().launch(device)?;
    assert_eq!(
        (x.to_vec()?[0], &x.to_vec()?[1..], host),
        (5, &[6; 70][..], [6; 70])
    );
    if device.kind() == warpforth::DeviceKind::Cpu {
        assert_eq!(chosen.variant[0], ("WAIT", 0));
    }

    // Trials would copy the host's arrays to the device.
    let before = warpforth::__private::transfers(device);
    let again = bump(&mut host, &mut noise).tuned().explain(device)?;
    assert_eq!(again.variant, chosen.variant);
    assert_eq!(warpforth::__private::transfers(device), before);
    Ok(())
}

#[cfg(feature = "cudarc-0-19")]
fn a_cudarc_slice_is_changed_once(device: &Device) -> Outcome {
    let stream = device.stream_0_19().expect("it is a CUDA device");
    let (mut x, mut noise) = (stream.clone_htod(&[5_u32; 9])?, device.create::<u32>(9)?);
    bump(&mut x, &mut noise)
        .variant("WAIT", 0)
        .tuned()
        .enqueue(device)?;
    assert_eq!(stream.clone_dtoh(&x)?, [6; 9]);
    Ok(())
}

#[cfg(feature = "ndarray")]
fn a_generic_kernel_is_tuned_on_views(device: &Device) -> Outcome {
    use warpforth::ndarray::{Array2, array, s};

    let (from, mut to, mut count) = (array![[1_i32, 2], [3, 4]], Array2::from_elem((2, 4), 10), 1);
    let (turned, mut odd) = (from.t(), to.slice_mut(s![..;-1, 1..;2]));
    add_grid(&turned, &mut odd, &mut count)
        .tuned()
        .launch(device)?;
    let chosen = add_grid(&turned, &mut odd, &mut count)
        .tuned()
        .explain(device)?;
    assert_eq!((to, count), (array![[10, 12, 10, 14], [10, 11, 10, 13]], 5));
    assert_eq!(chosen.variant, [("PAST", 0)]);
    assert!(!chosen.to_string().contains("native code"), "{chosen}");

    let (one, mut bytes) = (array![7_u8], array![[1, 2], [3, 4]]);
    let sevens = one.broadcast((2, 2)).unwrap();
    add_grid(&sevens, &mut bytes, &mut count)
        .tuned()
        .launch(device)?;
    assert_eq!((bytes, count), (array![[8, 9], [10, 11]], 9));
    Ok(())
}

fn a_variant_that_faults_is_passed_over(device: &Device) -> Outcome {
    let mut row = device.copyin(&[1, 2])?;
    bump_last(&mut device.attach_mut([&mut row])?)
        .tuned()
        .launch(device)?;
    device.synchronize()?;
    assert_eq!(row.to_vec()?, [1, 3]);
    let mut table = device.attach_mut([&mut row])?;
    let faulty = bump_last(&mut table)
        .variant("PAST", 1)
        .tuned()
        .launch(device);
    assert!(matches!(faulty, Err(Error::Fault(_))));
    Ok(())
}

const TILED: &str = r#"
    \! const DEPTH 3
    \! kernel tiled
    \! variants WIDTH 8 16
    \! variants DEPTH 2 3 4
    \! param X i32[1]
    \! threads 1
    [ WIDTH DEPTH * 48 > ABORT" too large" ]  WIDTH DEPTH * X 0 TH!"#;

/// Each variant's values, or the report.
fn variants_of(text: &str, options: &Options) -> Result<Vec<Vec<i64>>, String> {
    let outcome = compile_instances(Source::new("case.forth", text), options, &mut NoFiles);
    let kernels = outcome.value.ok_or_else(|| outcome.report.to_string())?;
    let all = [&kernels[0][0]]
        .into_iter()
        .chain(&kernels[0][0].other_variants);
    Ok(all
        .map(|it| it.variant.iter().map(|it| it.1).collect())
        .collect())
}

fn invalid_combinations_are_left_out() -> Outcome {
    let mut options = Options::default();
    assert_eq!(
        variants_of(TILED, &options)?,
        [[8, 3], [8, 2], [8, 4], [16, 3], [16, 2]]
    );
    // The file's next kernel can take no other depth, which does not concern this one.
    let fussy = r#"
        \! kernel fussy
        \! param X i32[1]
        \! private ROOM i32[4-DEPTH]
        \! threads 1
        [ DEPTH 3 <> ABORT" not 3" ]  ROOM 0 TH@ X 0 TH!"#;
    assert_eq!(variants_of(&format!("{TILED}{fussy}"), &options)?.len(), 5);
    options.constants.push(("WIDTH".into(), "1".into()));
    assert_eq!(variants_of(TILED, &options)?, [[3], [2], [4]]);
    Ok(())
}

fn mistakes_are_errors() -> Outcome {
    for (old, new, message) in [
        ("8 16", "8 64", "`WIDTH` is 64"),
        ("8 16", "8 8", "listed twice"),
        ("8 16", "8 1.5", "not an integer"),
        ("8 16", "", "its values"),
        ("2 3 4", "2 4", "own value"),
        ("DEPTH 2 3 4", "WIDTH 8 4", "variants already"),
        (
            "8 16",
            &Vec::from_iter((1..30).map(|n| n.to_string())).join(" "),
            "past the limit",
        ),
        ("i32[1]", "i32[WIDTH]", "must not depend"),
    ] {
        let report = variants_of(&TILED.replace(old, new), &Options::default()).unwrap_err();
        assert!(report.contains(message), "{new}: {report}");
    }
    Ok(())
}
