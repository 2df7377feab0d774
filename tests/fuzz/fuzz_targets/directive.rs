//! Drives the directive parser: each line of the input becomes a directive in a sound loop nest.

#![no_main]

/// The code before each directive.
const PIECES: [&str; 4] = [
    "subroutine kernel(a, n)\ninteger :: i, j, n\nreal :: a(4, n), t(4), s\n",
    "do i = 1, n\n",
    "do j = 1, 4\n",
    "t(j) = a(j, i)\ns = s + t(j)\nend do\nend do\n",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut directives = bytes.split(|&byte| byte == b'\n');
    let mut source = Vec::new();
    for code in PIECES {
        source.extend(code.bytes());
        if let Some(directive) = directives.next().filter(|directive| !directive.is_empty()) {
            source.extend([b"!$omp ", directive, b"\n"].concat());
        }
    }
    source.extend(b"end subroutine\n");
    offlift_fuzz::assert_settles("kernel.F90", &source);
});
