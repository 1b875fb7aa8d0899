//! What the printing words write to a process's standard output.

use std::env;
use std::process::Command;

use warpforth::Device;

use crate::support::{Outcome, Suite, compile};

/// Set in the process that launches the kernel, whose output the test reads.
const IS_PRINTER: &str = "WARPFORTH_TEST_PRINTS";

const NAME: &str = "printing::reaches_standard_output";

pub fn register(suite: &mut Suite) {
    for device in ["cpu", "cuda"] {
        suite.on_device(device, NAME, move |opened| check(opened, device));
    }
    suite.on_mock_device(NAME, |opened| check(opened, "mock-cuda"));
}

fn check(device: &Device, suffix: &str) -> Outcome {
    if env::var_os(IS_PRINTER).is_some() {
        return print(device);
    }
    let output = Command::new(env::current_exe()?)
        .args(["--exact", &format!("{NAME}::{suffix}")])
        .env(IS_PRINTER, "1")
        .output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let expected = "begin -7 18446744073709551609 2.5 \n\
                    100% \"%d\"\t*   |<2> -7 2.5 end\n";
    assert!(output.status.success(), "{output:?}");
    assert_eq!(printed.matches(expected).count(), 1, "{printed}");
    Ok(())
}

fn print(device: &Device) -> Outcome {
    let kernel = compile(
        r#"\! kernel show
        \! param N i64
        \! param R f32
        \! block 64
        \! grid 2
        GLOBAL-ID 70 = IF
          ." begin " N . N U. R F. CR
          .\" 100% \"%d\"\t" '*' EMIT SPACE  N 9 + SPACES  ." |"
          N R .S 2DROP  ." end" CR
        THEN"#,
    );
    Ok(kernel.call(args![-7_i64, 2.5_f32]).launch(device)?)
}
