//! What must hold for any input at all.

use offlift::{Index, Input, Profile, Settings};

/// Rewrites a file, then the result, which must stay as it is. The length picks the profile.
pub fn assert_settles(name: &str, bytes: &[u8]) {
    let profile = if bytes.len().is_multiple_of(2) { Profile::Source } else { Profile::Build };
    let settings = Settings { profile, ..Settings::default() };
    let rewrite = |bytes: &[u8]| {
        let input = Input { name: name.into(), bytes: bytes.to_vec() };
        offlift::rewrite(&input, &Index::default(), &settings).map(|outcome| outcome.text)
    };
    match rewrite(bytes) {
        Ok(once) if once == bytes => {}
        Ok(once) => {
            let twice = rewrite(&once).expect("the output is read");
            assert!(once == twice, "a second run in the {profile:?} profile changed {name}");
        }
        Err(refusal) => assert!(!refusal.0.contains("did not settle"), "{name}, {profile:?}: {}", refusal.0),
    }
}
