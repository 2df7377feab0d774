//! The inline policies, and what their directives do to the linked gfx90a code.

use offlift::{Choice, InlinePolicy, Profile, Settings, Status};
use support::engine::{PROFILES, Rewritten, Sources, settings};
use support::{Program, corpus_files};

fn with_policy(sources: &Sources, profile: Profile, inline: InlinePolicy) -> Rewritten {
    sources.rewrite(&Settings { inline, ..settings(profile) })
}

fn corpus_program(name: &str, profile: Profile, inline: InlinePolicy) -> Program {
    let sources = Sources(corpus_files("inlining").into_iter().filter(|(own, _)| own == name).collect());
    with_policy(&sources, profile, inline).program()
}

fn calls(machine_code: &str) -> usize {
    machine_code.matches("s_swappc_b64").count()
}

/// The statements that follow a directive, in every file.
fn marked(rewritten: &Rewritten, directive: &str) -> Vec<String> {
    let lines: Vec<_> = rewritten.sources.0.iter().flat_map(|(_, text)| text.lines()).map(str::trim).collect();
    lines.windows(2).filter(|pair| pair[0] == format!("!dir$ {directive}")).map(|pair| pair[1].to_owned()).collect()
}

#[test]
fn forceinline_removes_a_call_and_its_scratch() {
    let [before, after] = [InlinePolicy::Never, InlinePolicy::Auto].map(|inline| {
        let program = corpus_program("hot.f90", Profile::Source, inline);
        let calls = calls(&program.machine_code().unwrap());
        (calls, program.resources("gfx90a").unwrap()[0].fits_in_registers(), program.emulate().words())
    });
    assert_eq!((before.0, before.1, after.0, after.1), (2, false, 0, true));
    assert!(before.2 == after.2 && !after.2.is_empty());
}

#[test]
fn noinline_keeps_cold_code_out_of_the_kernel() {
    let [before, after] = [InlinePolicy::Never, InlinePolicy::Auto]
        .map(|inline| corpus_program("cold.f90", Profile::Build, inline).link_option().machine_code().unwrap());
    assert_eq!((calls(&before), calls(&after)), (0, 8));
    assert!(2 * after.len() < before.len());
}

#[test]
fn no_cold_call_gives_its_kernel_a_dynamic_stack() {
    let (_, text) = corpus_files("inlining").into_iter().find(|(name, _)| name == "cold.f90").unwrap();
    let stops_in_callee = text.replace("v(1) = t\n", "v(1) = t\nif (t < 0) error stop\n");
    assert_ne!(text, stops_in_callee);
    for text in [text, stops_in_callee] {
        let program = with_policy(&Sources::one("cold.f90", &text), Profile::Build, InlinePolicy::Auto).program();
        assert!(!program.link_option().resources("gfx90a").unwrap()[0].dynamic_stack);
    }
}

#[test]
fn a_large_procedure_is_not_repeated_without_end() {
    let (_, text) = corpus_files("inlining").into_iter().find(|(name, _)| name == "hot.f90").unwrap();
    let call = "    call mixture(left, t)\n";
    let many = Sources::one("many.f90", &text.replace(call, &call.repeat(30)));
    let rewritten = with_policy(&many, Profile::Source, InlinePolicy::Auto);
    assert_eq!((marked(&rewritten, "noinline").len(), marked(&rewritten, "forceinline").len()), (31, 0));
}

const RECURSIVE: [(&str, &str); 2] = [
    (
        "library.f90",
        "module library
contains
  subroutine leaf(x)
    !$omp declare target
    x = 1
  end subroutine
  subroutine even(x)
    !$omp declare target
    if (x > 0) call odd(x)
  end subroutine
  subroutine odd(x)
    call leaf(x)
    call even(x)
  end subroutine
  subroutine there(x)
    !$omp declare target
    call back(x)
  end subroutine
end module
",
    ),
    (
        "main.f90",
        "subroutine back(x)
  use library
  !$omp declare target
  call there(x)
end subroutine
program p
  use library
  !$omp target
  call even(x)
  call there(x)
  call back(x)
  call leaf(y)
  !$omp end target
end program
",
    ),
];

#[test]
fn always_forces_all_but_recursion() {
    let sources = Sources(RECURSIVE.map(|(name, text)| (name.to_owned(), text.to_owned())).into());
    for profile in PROFILES {
        assert_eq!(
            marked(&with_policy(&sources, profile, InlinePolicy::Always), "forceinline"),
            ["call leaf(x)", "call leaf(y)"]
        );
        assert_eq!(with_policy(&sources, profile, InlinePolicy::Never).count("inline", Status::Applied), 0);
    }
}

#[test]
fn a_kernels_choice_overrides_the_policy() {
    let text = format!("{}{}", RECURSIVE[0].1, RECURSIVE[1].1);
    let (sources, never) =
        (Sources::one("main.f90", &text), Settings { inline: InlinePolicy::Never, ..Settings::default() });
    let input = offlift::Input { name: "main.f90".into(), bytes: text.into_bytes() };
    let key = offlift::rewrite(&input, &offlift::Index::default(), &never).unwrap().kernels.remove(0).key;
    let choices = [(key, Choice { inline: Some(InlinePolicy::Always), ..Choice::default() })].into();
    assert_eq!(marked(&sources.rewrite(&Settings { choices, ..never }), "forceinline"), ["call leaf(y)"]);
}

#[test]
fn no_policy_or_selection_exposes_the_alias_miscompile() {
    let (_, text) = corpus_files("traps").into_iter().find(|(name, _)| name == "inlined_twice.f90").unwrap();
    let (sources, expected) = (Sources::one("main.f90", &text), &text.lines().next().unwrap()["! prints: ".len()..]);
    for profile in PROFILES {
        with_policy(&sources, profile, InlinePolicy::Always).program().link_option().emulate().assert_prints(expected);
        let ignore = ["exchanged-arguments".to_owned(), "descriptors".to_owned()].into();
        let unprotected = sources.rewrite(&Settings { inline: InlinePolicy::Always, ignore, ..settings(profile) });
        assert_eq!(unprotected.text(), text);
    }
}

#[test]
fn without_the_alias_rule_a_wrapper_is_not_forced() {
    let text = "subroutine wrapper(a, b)
  !$omp declare target
  real :: a(4), b(4)
  call step(a, b)
contains
  subroutine step(x, y)
    real :: x(4), y(4)
    y(1) = x(2)
  end subroutine
end subroutine
";
    let always = Settings { inline: InlinePolicy::Always, ..Settings::default() };
    assert_eq!(Sources::one("main.f90", text).rewrite(&always).count("inline", Status::Applied), 1);
    let unprotected = Settings { ignore: ["exchanged-arguments".to_owned()].into(), ..always };
    assert_eq!(Sources::one("main.f90", text).rewrite(&unprotected).count("inline", Status::Declined), 1);
}
