//! Drives the source scanner, with its masks for cpp and fypp, in both source forms.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    offlift_fuzz::assert_settles("free.F90", bytes);
    offlift_fuzz::assert_settles("fixed.F", bytes);
});
