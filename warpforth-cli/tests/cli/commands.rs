//! Each command's flags, and what it does with bad input.

use libtest_mimic::Trial;

use crate::shell::Shell;
use crate::trial;

const SAXPY: &str = r"\! kernel saxpy
\! param A f32
\! param X f32[N] in
\! param Y f32[N]
\! threads N
A X GLOBAL-ID TH@ F*  Y GLOBAL-ID TH@ F+  Y GLOBAL-ID TH!
";

const SEVERAL: &str = r"\! kernel transpose
\! param M i32
\! param K i32
\! param FROM i16[M,K] in
\! param INTO i16[K,M] out
\! threads K,M
FROM GLOBAL-Y GLOBAL-X AT@  INTO GLOBAL-X GLOBAL-Y AT!

\! kernel count
\! const STEP 1
\! param EXTRA u8[] in optional
\! param TOTAL i64 reduce +
\! threads 4
EXTRA LENGTH STEP +  +TO TOTAL

\! kernel strided
\! param OUT i32[256]
TID-X  OUT TID-X 8 * TH!

\! kernel big-tile
\! param OUT i64[1]
\! shared TILE i64[8000]
7 TILE 7999 TH!  TILE TID-X 7999 + TH@  OUT !

\! kernel weigh-rows
\! param ROWS f16[][]
\! param WEIGHTS i8[][] in
ROWS LENGTH 0 +DO
  ROWS I TH@ { row -- }
  row LENGTH 0 +DO  row I TH@  WEIGHTS 0 TH@ J TH@ S>F F*  row I TH!  LOOP
LOOP
";

macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<Trial> {
            vec![$(trial(concat!("commands::", stringify!($test)), || $test(&with_kernels()))),*]
        }
    };
}

trials![
    run_takes_arguments_by_name_or_in_order,
    run_reads_and_writes_npy_files,
    run_reads_lists_from_files,
    run_reads_what_pandas_saves,
    run_needs_the_declared_length,
    run_refuses_ragged_matrices,
    run_limits_steps_and_skips_the_sanitizer,
    printing_to_a_full_disk_is_an_error,
    run_passes_tables,
    run_explains_bad_arguments,
    run_reports_a_fault_and_keeps_the_output,
    run_profiles_by_line,
    build_writes_each_stage,
    build_takes_every_option,
    a_failed_build_loses_nothing,
    opt_runs_passes_on_what_build_wrote,
    check_reports_every_file,
    only_comments_may_be_latin_1,
    the_runner_launches_the_public_entry,
    the_runner_explains_bad_arguments,
    words_and_commands_are_explained,
];

fn with_kernels() -> Shell {
    let shell = Shell::new();
    shell.write("saxpy.forth", SAXPY);
    shell.write("several.forth", SEVERAL);
    shell.write("broken.forth", "\\! kernel broken\n1 DPU\n");
    shell.write("matrix.npy", include_bytes!("../npy/f8-big-endian.npy"));
    shell
}

fn run_takes_arguments_by_name_or_in_order(shell: &Shell) {
    for (arguments, printed) in [
        ("saxpy.forth -p a=3 -p x=1,2 -p y=10,20", "13,26"),
        (
            "saxpy.forth --param f32:3 --param f32[]:1,2 --param f32[]:10,20",
            "13,26",
        ),
        ("saxpy.forth -p Y=10,20 -p -3 -p '[1, 2]'", "7,14"),
        (
            "- -p a=0.5 -p x=1,2,3 -p y=10,... < saxpy.forth",
            "10.5,1,1.5",
        ),
        (
            "saxpy.forth -p a=3 -p x=1,2 --output-param x --output-count 1",
            "1",
        ),
        ("saxpy.forth -p a=3 -p x=[]", ""),
        ("several.forth --kernel count", "4"),
        (
            "several.forth --kernel COUNT -p extra=1,1 -p total=100 -D step=3",
            "120",
        ),
        (
            "several.forth --kernel strided --block 2 --output-count 9",
            "0,0,0,0,0,0,0,0,1",
        ),
    ] {
        assert_eq!(shell.stdout(&format!("warpforth run {arguments}")), printed);
    }
}

fn run_reads_and_writes_npy_files(shell: &Shell) {
    let transpose = "warpforth run several.forth --kernel transpose";
    let forth = format!("{transpose} -p m=2 -p k=3 -p from=matrix.npy");
    assert_eq!(shell.stdout(&forth), "1,4,2,5,3,6");
    shell.stdout(&format!("{forth} -o turned.npy"));
    let back = format!("{transpose} -p m=3 -p k=2 -p from=-");
    assert_eq!(shell.stdout(&format!("{back} < turned.npy")), "1,2,3,4,5,6");
    let reason = "has the shape [2, 3], but the kernel declares [3, 2]";
    shell.assert_fails(&format!("{back} < matrix.npy"), reason);
}

fn run_reads_lists_from_files(shell: &Shell) {
    let transpose = "warpforth run several.forth --kernel transpose";
    let text = "\u{FEFF}# a, b, c\r\n1;2;3\r\n4;5;6\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    shell.write("größe 1.csv", utf16);
    for from in ["'from=größe 1.csv'", "from=- < 'größe 1.csv'"] {
        let line = format!("{transpose} -p m=2 -p k=3 -p {from}");
        assert_eq!(shell.stdout(&line), "1,4,2,5,3,6");
    }
    let line = format!("{transpose} -p m=2 -p k=3 -p from=[[1,2],[3,4]]");
    shell.assert_fails(
        &line,
        "has the shape [2, 2], but the kernel declares [2, 3]",
    );
}

fn run_reads_what_pandas_saves(shell: &Shell) {
    shell.write("named.csv", "a,b,c\n1,2,3\n4,5,6\n");
    shell.write("numbered.csv", "0,1,2\n1,2,3\n4,5,6\n");
    shell.write("prices.csv", "1,234.50\n2,345.75\n");
    let transpose = "warpforth run several.forth --kernel transpose -p k=3";
    let saxpy = "warpforth run saxpy.forth -p a=1";
    for (line, printed) in [
        (
            format!("{transpose} -p m=2 -p from=named.csv"),
            "1,4,2,5,3,6",
        ),
        (
            format!("{transpose} -p m=3 -p from=numbered.csv"),
            "0,1,4,1,2,5,2,3,6",
        ),
    ] {
        assert_eq!(shell.stdout(&line), printed);
    }
    for (line, reason) in [
        (
            format!("{transpose} -p m=2 -p from=numbered.csv"),
            "looks like a header",
        ),
        (format!("{saxpy} -p x=numbered.csv"), "looks like a header"),
        (
            format!("{saxpy} -p x=prices.csv"),
            "row 1: `1,234.50` may be 2 numbers",
        ),
        (format!("{saxpy} -p x="), "the value is empty"),
    ] {
        shell.assert_fails(&line, reason);
    }
}

fn run_needs_the_declared_length(shell: &Shell) {
    shell.write("short.csv", "7\n");
    let saxpy = "warpforth run saxpy.forth -p a=1 -p x=1,2,3";
    for y in [
        "7,...",
        "7...",
        "'[7, ...]'",
        "short.csv...",
        "short.csv,...",
    ] {
        assert_eq!(shell.stdout(&format!("{saxpy} -p y={y}")), "8,2,3", "{y}");
    }
    assert_eq!(shell.stdout(&format!("{saxpy} -p y=...")), "1,2,3");
    let several = "warpforth run several.forth --kernel";
    for (line, reason) in [
        (
            format!("{saxpy} -p y=7"),
            "1 element, but `N` is 3, the length of `X`; end it with",
        ),
        (
            format!("{saxpy} -p y=1,2,3,4,..."),
            "4 elements, but `N` is 3",
        ),
        (format!("{saxpy} -p y=1,...,3"), "`...` is not a number"),
        (
            format!("{several} big-tile -p out=1,2"),
            "2 elements, but the kernel declares 1",
        ),
        (
            format!("{several} transpose -p 2 -p 2 -p 1,2,3"),
            "declares [2, 2], which is 4",
        ),
        (
            format!("{several} count -p extra=1,..."),
            "no declared length",
        ),
    ] {
        shell.assert_fails(&line, reason);
    }
}

fn run_limits_steps_and_skips_the_sanitizer(shell: &Shell) {
    let header = "\\! kernel k\n\\! param OUT i64[1]\n";
    shell.write("race.forth", format!("{header}OUT @ TID-X +  OUT !"));
    let race = "warpforth run race.forth --block 64 --device cpu";
    shell.assert_fails(race, "race");
    shell.stdout(&format!("{race} --no-sanitizer"));

    shell.write(
        "slow.forth",
        format!("{header}1000 0 DO  OUT @ 3 * I XOR OUT !  LOOP"),
    );
    shell.assert_fails("warpforth run slow.forth --step-budget 100", "step budget");
    shell.stdout("warpforth run slow.forth --step-budget 100000");
}

fn printing_to_a_full_disk_is_an_error(shell: &Shell) {
    shell.write("prints.forth", "\\! kernel prints\n42 .\n");
    shell.stdout("warpforthc prints.forth -o prints.ptx");
    for line in [
        "warpforth run prints.forth --device cpu",
        "warpforth-runner prints.ptx --kernel prints --device cpu",
    ] {
        assert_eq!(shell.stdout(line), "42");
        #[cfg(target_os = "linux")]
        shell.assert_fails(&format!("{line} > /dev/full"), "No space left");
    }
}

fn run_refuses_ragged_matrices(shell: &Shell) {
    let line = "warpforth run several.forth --kernel transpose -p 2 -p 3 -p [[1,2],[4,5,6]]";
    shell.assert_fails(line, "its rows differ in length");
}

fn run_passes_tables(shell: &Shell) {
    let weigh = "warpforth run several.forth --kernel weigh-rows -p weights=10,0,-2";
    for (rows, printed) in [
        ("rows=[[1,2.5],[],[3]]", "10,25\n\n-6"),
        ("f16[][]:matrix.npy", "10,20,30\n0,0,0"),
        ("rows=[]", ""),
    ] {
        assert_eq!(shell.stdout(&format!("{weigh} -p {rows}")), printed);
    }
    for (rest, reason) in [
        ("-p f16[]:1", "it is `f16[][]`, not `f16[]`"),
        ("-p rows=[[1],[2]] -o out.npy", "write a table as text"),
        ("-p rows=[[1],[2],[3],[4]]", "read past the end"),
    ] {
        shell.assert_fails(&format!("{weigh} {rest}"), reason);
    }
}

fn run_explains_bad_arguments(shell: &Shell) {
    for (arguments, reason) in [
        ("missing.forth", "cannot read `missing.forth`"),
        ("several.forth", "choose with --kernel: transpose, count"),
        (
            "saxpy.forth --kernel main",
            "has no kernel `main`; it has saxpy",
        ),
        ("saxpy.forth -p x=1", "parameter `A`: it needs a value"),
        ("saxpy.forth -p b=1", "has no parameter `b`; it has A, X, Y"),
        ("saxpy.forth -p a=1 -p A=2", "`A` is given twice"),
        (
            "saxpy.forth -p 1 -p 2 -p 3 -p 4",
            "takes 3 arguments, but got 4",
        ),
        ("saxpy.forth -p f64:1", "it is `f32`, not `f64`"),
        (
            "saxpy.forth -p a=1,5",
            "a scalar is one value, but there are 2",
        ),
        (
            "saxpy.forth -p 1 -p x=1,two",
            "parameter `X`: value 2: `two` is not a number",
        ),
        ("saxpy.forth -p 1 -p x=no.npy", "cannot read `no.npy`"),
        ("saxpy.forth -p 1 -p x=no.csv", "cannot read `no.csv`"),
        (
            "saxpy.forth -p 1 -p x=broken.forth",
            "cannot use `broken.forth`: row 1",
        ),
        ("saxpy.forth -p 1 -p x=-", "`<stdin>`: it holds no numbers"),
        ("saxpy.forth -p 1.f", "`1.f` is not a number"),
        ("saxpy.forth -p n=3", "`n` is the length of an array"),
        ("saxpy.ptx", "`warpforth-runner` can launch"),
        ("main.rs", "`cargo check` reports"),
        ("saxpy.forth -p 1 -p 1 --output-param 0", "is a scalar"),
        ("saxpy.forth -p 1 -p 1 --output-count 2", "the array has 1"),
        (
            "saxpy.forth -p 1 -p 1 --device abacus",
            "`abacus` is not a device",
        ),
        ("saxpy.forth -p 1 -p 1 --grid 2", "takes no --grid"),
        ("saxpy.forth --grid 1,1,1,1", "expected one to three sizes"),
        (
            "several.forth --kernel transpose -p -1 -p 1 -p 1",
            "negative",
        ),
        (
            "several.forth --kernel transpose -p 2e9 -p 2e9 -p 1...",
            "no memory",
        ),
    ] {
        shell.assert_fails(&format!("warpforth run {arguments}"), reason);
    }
}

fn run_reports_a_fault_and_keeps_the_output(shell: &Shell) {
    shell.write("out.txt", "old");
    let line = "warpforth run several.forth --kernel strided --block 33 -o out.txt";
    shell.assert_fails(line, "several.forth:18:22");
    assert_eq!(shell.read("out.txt"), b"old");
}

fn run_profiles_by_line(shell: &Shell) {
    let output = shell.run("warpforth run several.forth --kernel strided --block 32 --profile");
    let mut rows = output.stderr.lines();
    assert_eq!(rows.next(), Some("the launch takes `strided$fast`"));
    let row = rows.find(|row| row.starts_with("several.forth:18"));
    // Each of a warp's 32 stores has a sector to itself, where their 128 bytes could fill four.
    let is_right = |row: &str| row.contains(" 32/4 ") && row.ends_with("8 * TH!");
    assert!(row.is_some_and(is_right), "{}", output.stderr);
}

fn build_writes_each_stage(shell: &Shell) {
    for (stage, excerpt) in [
        ("ast", "GLOBAL-ID"),
        ("ir", "saxpy"),
        ("ptx", ".entry saxpy("),
    ] {
        let text = shell.stdout(&format!("warpforth build saxpy.forth --emit {stage}"));
        assert!(text.contains(excerpt), "{text}");
    }
    shell.stdout("warpforth build saxpy.forth --emit spirv -o saxpy.spv");
    assert!(
        shell
            .read("saxpy.spv")
            .starts_with(&0x0723_0203_u32.to_le_bytes())
    );
    shell.assert_fails("warpforth build several.forth --emit spirv", "--kernel");
    shell.write("prints.forth", "\\! kernel prints\n1 .\n");
    shell.assert_fails("warpforth build prints.forth --emit spirv", "printing");
}

fn build_takes_every_option(shell: &Shell) {
    let build = |flags: &str| shell.stdout(&format!("warpforth build saxpy.forth {flags}"));
    let default = build("");
    assert!(default.contains("fma.") && default.contains(".loc") && default.contains("sm_70"));
    assert!(!build("--math strict").contains("fma."));
    assert!(!build("--debug-info none").contains(".loc"));
    assert!(build("--target sm_90").contains(".target sm_90"));
    assert_ne!(build("-O0"), default);

    let passes = warpforth_core::pass_names();
    let (first, all) = (passes[0], passes.join(","));
    assert_ne!(build(&format!("--disable-pass {all}")), default);
    for flags in [&format!("--print-after {first}"), "--time-passes"] {
        let output = shell.run(&format!("warpforth build saxpy.forth {flags}"));
        assert_eq!(output.stdout.trim_end(), default);
        assert!(output.stderr.contains(first), "{}", output.stderr);
    }
    shell.assert_fails("warpforth build saxpy.forth -D TILE=4", "TILE");
}

fn a_failed_build_loses_nothing(shell: &Shell) {
    shell.write("old.ptx", "old");
    shell.write("words.forth", ": square DUP * ;");
    shell.write("includes.forth", "INCLUDE words.forth\n\\! kernel k\n");
    for program in ["warpforth build", "warpforthc"] {
        for (arguments, reason) in [
            ("broken.forth -o old.ptx", "broken.forth:2:3"),
            ("words.forth -o old.ptx", "has no kernel"),
            (
                "saxpy.forth -o ./saxpy.forth",
                "would replace the source `./saxpy.forth`",
            ),
            ("- -o saxpy.forth < saxpy.forth", "would replace the source"),
            ("includes.forth -o words.forth", "would replace the source"),
            (
                "saxpy.forth -o nowhere/new.ptx",
                "cannot write `nowhere/new.ptx`",
            ),
        ] {
            shell.assert_fails(&format!("{program} {arguments}"), reason);
        }
    }
    assert_eq!(shell.read("old.ptx"), b"old");
    assert_eq!(shell.read("saxpy.forth"), SAXPY.as_bytes());
}

fn opt_runs_passes_on_what_build_wrote(shell: &Shell) {
    shell.write(
        "k.forth",
        "\\! kernel k\n\\! param N i64\n\\! allow nothing-stored\nN 12345 * DROP\n",
    );
    shell.stdout("warpforth build k.forth --emit ir -O0 -o k.ir");
    assert!(shell.stdout("warpforth opt k.ir").contains("12345"));
    assert!(
        !shell
            .stdout("warpforth opt --passes cse,dce < k.ir")
            .contains("12345")
    );
    shell.assert_fails("warpforth opt k.ir --passes nonesuch", "possible values");
    shell.assert_fails("warpforth opt k.forth", "k.forth:1:1");
}

fn check_reports_every_file(shell: &Shell) {
    assert_eq!(
        shell.stdout("warpforth check saxpy.forth several.forth"),
        ""
    );
    for reason in ["missing.forth", "broken.forth:2:3", "2 of 3 files failed"] {
        shell.assert_fails(
            "warpforth check missing.forth saxpy.forth broken.forth",
            reason,
        );
    }
    let output = shell.run("warpforth check --message-format json broken.forth");
    assert_eq!((output.code, output.stdout.lines().count()), (Some(1), 1));
    let json: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    let span = &json["spans"][0];
    assert_eq!([&span["line_start"], &span["column_start"]], [2, 3]);
    assert_eq!(span["suggested_replacement"], "DUP");
}

fn only_comments_may_be_latin_1(shell: &Shell) {
    let header = b"\\! kernel k ( caf\xE9 )\n\\ caf\xE9\n( caf\xE9 )\n";
    shell.write("k.forth", header);
    shell.stdout("warpforth check k.forth");
    for code in [&b": gr\xF6\xDFe 1 ;  gr\xFC\xDFe ."[..], b".\" caf\xE9\""] {
        shell.write("k.forth", [header, code].concat());
        shell.assert_fails("warpforth check k.forth", "not UTF-8\n --> k.forth:4:");
    }
}

fn the_runner_launches_the_public_entry(shell: &Shell) {
    shell.write("saxpy.ptx", shell.stdout("warpforthc - < saxpy.forth"));
    let arguments = "--param f32:3 --param f32[]:1,2 --param f32[]:10,20 --param i64:2";
    let line = format!("warpforth-runner - --kernel saxpy {arguments} --output-param 2");
    assert_eq!(
        shell.stdout(&format!("{line} --block 32 < saxpy.ptx")),
        "13,26"
    );
    assert_eq!(shell.stdout(&format!("{line} < saxpy.ptx")), "13,20");

    shell.stdout("warpforthc several.forth -o several.ptx");
    let line = "warpforth-runner several.ptx --kernel big-tile --param i64[]:0";
    assert_eq!(shell.stdout(line), "7");
}

fn the_runner_explains_bad_arguments(shell: &Shell) {
    shell.stdout("warpforthc saxpy.forth -o k.ptx");
    let rest = "--param f32[]:1 --param f32[]:1 --param i64:1 --output-param 2";
    for (arguments, reason) in [
        ("k.ptx", "--kernel"),
        ("saxpy.forth --kernel saxpy", "is this PTX?"),
        (
            "k.ptx --kernel main",
            "there is no entry `main`, only saxpy",
        ),
        ("k.ptx --kernel saxpy", "takes 4 arguments, but got 0"),
        (
            "k.ptx --kernel saxpy --param 1,2",
            "expected a type and values",
        ),
        (
            "k.ptx --kernel saxpy --param int[]:1",
            "`int[]` is not a type",
        ),
        (
            "k.ptx --kernel saxpy --param f32:1",
            "--output-param 0 is a scalar",
        ),
        (
            "k.ptx --kernel saxpy --output-param 1",
            "past the 0 parameters",
        ),
        (
            &format!("k.ptx --kernel saxpy --param f64:1 {rest}"),
            "takes 4 bytes, but got 8",
        ),
    ] {
        shell.assert_fails(&format!("warpforth-runner {arguments}"), reason);
    }
}

fn words_and_commands_are_explained(shell: &Shell) {
    assert!(shell.stdout("warpforth explain -rot").contains("-ROT ("));
    shell.assert_fails("warpforth explain DPU", "DUP");
    assert!(
        shell
            .stdout("warpforth completions bash")
            .contains("--output-param")
    );
}
