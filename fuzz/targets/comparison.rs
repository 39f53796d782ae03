#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| casejudge::fuzz::comparison(data));
