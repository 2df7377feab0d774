//! A flang command line, read as flang's driver reads it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use offlift::Form;

use super::{LINK_OPTION, OPTIMISED_LINK, response};

/// The options that take the next word as their value.
const SEPARATE: &[&str] = &[
    "-B",
    "-D",
    "-I",
    "-J",
    "-L",
    "-MF",
    "-MQ",
    "-MT",
    "-T",
    "-U",
    "-Xflang",
    "-Xlinker",
    "-Xopenmp-target",
    "-e",
    "-fintrinsic-modules-path",
    "-framework",
    "-isysroot",
    "-isystem",
    "-l",
    "-mllvm",
    "-mmlir",
    "-module-dir",
    "-o",
    "-resource-dir",
    "-rpath",
    "-target",
    "-u",
    "-x",
    "-z",
    "--config",
    "--output",
    "--sysroot",
];
/// The same, with a suffix that names a target.
const SEPARATE_BY_PREFIX: &[&str] = &["-Xoffload-linker", "-Xoffload-compiler", "-Xopenmp-target=", "-Xarch_"];
/// Those that matter here and may also have their value joined to them.
const JOINED: &[&str] = &["-D", "-I", "-J", "-U", "-MF", "-MQ", "-MT", "-module-dir", "--output=", "-o", "-x"];

const OUTPUT: &[&str] = &["-o", "--output", "--output="];
const NO_COMPILE: &[&str] = &["-E", "-M", "-MM", "-###", "--version", "--help", "-help", "-fc1"];
const NO_LINK: &[&str] = &["-c", "-S", "-fsyntax-only", "-emit-llvm", "--offload-device-only"];
const DEPFILE: &[&str] = &["-MD", "-MMD", "-MF", "-MQ", "-MT", "-MP"];
const SIDES: &[&str] = &["--offload-host-only", "--offload-device-only", "--offload-host-device"];

/// The extensions that the driver takes for Fortran, in either case.
const FORTRAN: &[&str] = &["f", "for", "fpp", "f90", "f95", "f03", "f08"];
const OTHER_LANGUAGES: &[&str] =
    &["c", "cc", "cpp", "cxx", "cu", "cuf", "hip", "i", "ii", "s", "ll", "bc", "fir", "mlir"];
/// These two are from flang's `FrontendOptions.cpp`, and depend on case.
const FIXED_FORM: &[&str] = &["f77", "f", "F", "ff", "for", "FOR", "fpp", "FPP"];
const WITH_MACROS: &[&str] = &["F", "FOR", "fpp", "FPP", "F90", "F95", "F03", "F08", "F18"];

/// What flang takes for a fixed line length of `none` or 0.
const UNLIMITED_COLUMNS: usize = 1_000_000;

#[derive(Clone)]
pub struct CommandLine {
    program: OsString,
    arguments: Vec<Argument>,
}

/// An input, or an option with its value.
#[derive(Clone)]
struct Argument {
    /// As they were given.
    words: Vec<OsString>,
    /// Empty for an input. It includes a value that follows `=`.
    option: String,
    value: OsString,
}

/// A Fortran file that a command compiles.
pub struct CompiledSource {
    /// Its place among the arguments.
    pub position: usize,
    pub path: PathBuf,
    pub form: Form,
    /// Whether `-D` and the predefined macros apply. flang obeys `#if` and `#define` in every file.
    pub has_macros: bool,
}

impl CommandLine {
    pub fn new(program: &OsStr, words: &[OsString]) -> Self {
        let mut words = response::expand(words).into_iter();
        let mut arguments = Vec::new();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let (option, value, separate) = if !text.starts_with('-') {
                (String::new(), word.clone(), None)
            } else if SEPARATE.contains(&&*text) || SEPARATE_BY_PREFIX.iter().any(|name| text.starts_with(name)) {
                let value = words.next();
                (text, value.clone().unwrap_or_default(), value)
            } else if let Some(&name) = JOINED.iter().find(|&name| text.starts_with(name)) {
                (name.to_owned(), OsStr::from_bytes(&word.as_bytes()[name.len()..]).to_owned(), None)
            } else {
                (text, OsString::new(), None)
            };
            arguments.push(Argument { words: [word].into_iter().chain(separate).collect(), option, value });
        }
        Self { program: program.to_owned(), arguments }
    }

    /// The GPUs that the command offloads to, by architecture or triple.
    pub fn gpus(&self) -> Vec<&str> {
        let last_openmp = self
            .options()
            .rfind(|option| matches!(*option, "-fopenmp" | "-fno-openmp") || option.starts_with("-fopenmp="));
        if matches!(last_openmp, None | Some("-fno-openmp")) || self.last_of(SIDES) == Some("--offload-host-only") {
            return Vec::new();
        }
        let is_target = |name: &str| name == "-fopenmp-targets" || name == "--offload-targets";
        let triples = self.lists().filter(|(name, _)| is_target(name)).map(|(_, triple)| triple);
        let is_gpu = |name: &&str| ["gfx", "sm_", "native", "amdgcn", "nvptx"].iter().any(|gpu| name.starts_with(gpu));
        self.architectures().into_iter().chain(triples).filter(is_gpu).collect()
    }

    pub fn architectures(&self) -> Vec<&str> {
        let mut architectures = Vec::new();
        for (name, architecture) in self.lists() {
            match name {
                "--offload-arch" => architectures.push(architecture),
                "--no-offload-arch" => architectures.retain(|&kept| architecture != kept && architecture != "all"),
                _ => {}
            }
        }
        architectures
    }

    /// Whether the command generates code for a GPU, or links it.
    pub fn offloads(&self) -> bool {
        self.last_of(NO_COMPILE).is_none() && !self.gpus().is_empty()
    }

    /// The options that a link for AMD GPUs needs, unless the user has chosen for or against them.
    pub fn missing_link_options(&self) -> Vec<&'static str> {
        let links = self.last_of(NO_LINK).is_none()
            && self.options().any(str::is_empty)
            && !self.gpus().iter().any(|gpu| gpu.starts_with("sm_") || gpu.starts_with("nvptx"));
        let words = || self.arguments.iter().flat_map(|argument| &argument.words);
        let lacks = |part: &str| links && !words().any(|word| word.to_string_lossy().contains(part));
        let has_own_level = matches!(self.optimisation(), Some("1" | "2" | "s" | "z"));
        let wanted =
            [(LINK_OPTION, lacks("-openmp-opt-inline-device")), (OPTIMISED_LINK, lacks("-lto-O") && !has_own_level)];
        wanted.into_iter().filter(|(_, is_wanted)| *is_wanted).flat_map(|(words, _)| words).collect()
    }

    pub fn do_concurrent(&self) -> Option<offlift::DoConcurrent> {
        let place = self.options().rev().find_map(|option| option.strip_prefix("-fdo-concurrent-to-openmp="))?;
        Some(if place == "device" { offlift::DoConcurrent::Device } else { offlift::DoConcurrent::Host })
    }

    /// What follows the last `-O`.
    pub fn optimisation(&self) -> Option<&str> {
        self.options().rev().find_map(|option| option.strip_prefix("-O"))
    }

    pub fn sources(&self) -> Vec<CompiledSource> {
        let mut language = OsStr::new("none");
        let mut sources = Vec::new();
        for (position, argument) in self.arguments.iter().enumerate() {
            if argument.option == "-x" {
                language = &argument.value;
            }
            let path = PathBuf::from(&argument.value);
            let extension = extension(&argument.value);
            let by_name = language == "none" && FORTRAN.contains(&&*extension.to_ascii_lowercase());
            if !argument.option.is_empty() || !(by_name || language == "f95" || language == "f95-cpp-input") {
                continue;
            }
            let fixed = self.last_of(&["-ffixed-form", "-ffree-form"]).map(|flag| flag == "-ffixed-form");
            let form = if fixed.unwrap_or(FIXED_FORM.contains(&extension)) { Form::Fixed } else { Form::Free };
            let by_default = language == "f95-cpp-input" || WITH_MACROS.contains(&extension);
            let has_macros = self.last_of(&["-cpp", "-nocpp"]).map_or(by_default, |flag| flag == "-cpp");
            sources.push(CompiledSource { position, path, form, has_macros });
        }
        sources
    }

    /// Where flang looks for modules and included files after the working folder, in order.
    pub fn search_path(&self) -> Vec<PathBuf> {
        let kinds: [&[&str]; 3] = [&["-I"], &["-fintrinsic-modules-path"], &["-J", "-module-dir"]];
        kinds.into_iter().flat_map(|names| self.values(names)).map(PathBuf::from).collect()
    }

    /// Each `-D` with its value and each `-U` with `None`, in order.
    pub fn macros(&self) -> impl Iterator<Item = (String, Option<String>)> {
        self.arguments.iter().filter(|argument| matches!(&*argument.option, "-D" | "-U")).map(|argument| {
            let text = argument.value.to_string_lossy();
            let (name, value) = text.split_once('=').unwrap_or((&text, "1"));
            let name = name.split('(').next().unwrap_or(name);
            (name.to_owned(), (argument.option == "-D").then(|| value.to_owned()))
        })
    }

    pub fn chooses_colour(&self) -> bool {
        self.options().any(|option| option.contains("color-diagnostics") || option.contains("diagnostics-color"))
    }

    /// The last column of fixed form, if the command sets it.
    pub fn fixed_line_length(&self) -> Option<usize> {
        let value = self.options().rev().find_map(|option| option.strip_prefix("-ffixed-line-length")?.get(1..))?;
        Some(value.parse().ok().filter(|&columns| columns > 0).unwrap_or(UNLIMITED_COLUMNS))
    }

    /// Makes the command compile `copy` in the place of `source`.
    pub fn substitute(&mut self, source: &CompiledSource, copy: &Path) {
        self.arguments[source.position].words = vec![copy.into()];
    }

    pub fn command(&self) -> Command {
        self.command_with(|_| true)
    }

    /// The command that prints one source as one `side` of the compilation sees it.
    pub fn preprocess(&self, source: &CompiledSource, side: &str) -> Command {
        let mut command = self.for_one_source(&[NO_LINK, DEPFILE, SIDES, &["-P", "-v", "-dM"]]);
        command.args(["-E", side, "-Xflang", "-fpreprocess-include-lines"]).args(Self::input(source));
        command
    }

    /// If the command writes a dependency file, the command that writes it for `source` and no more.
    pub fn list_dependencies(&self, source: &CompiledSource) -> Option<Command> {
        let mode = if self.last_of(&["-MD", "-MMD"])? == "-MD" { "-M" } else { "-MM" };
        let default_object = Path::new(source.path.file_name()?).with_extension("o");
        let object = self.values(OUTPUT).last().map_or(default_object, PathBuf::from);
        let mut command = self.for_one_source(&[NO_LINK, &["-MD", "-MMD"]]);
        if self.last_of(&["-MF"]).is_none() {
            command.arg("-MF").arg(object.with_extension("d"));
        }
        if self.last_of(&["-MT", "-MQ"]).is_none() {
            command.arg("-MQ").arg(object);
        }
        command.arg(mode).args(Self::input(source));
        Some(command)
    }

    /// The command without its sources, its output and the options in `dropped`.
    fn for_one_source(&self, dropped: &[&[&str]]) -> Command {
        let sources = self.sources();
        let mut command = self.command_with(|Argument { option, value, .. }| match &**option {
            // Any other word may belong to a launcher, or to an option that is not known here.
            "" => {
                !sources.iter().any(|source| source.path == *value)
                    && !OTHER_LANGUAGES.contains(&&*extension(value).to_ascii_lowercase())
            }
            "-x" => false,
            option if option.contains("save-temps") => false,
            option => !OUTPUT.contains(&option) && !dropped.iter().any(|names| names.contains(&option)),
        });
        command.arg("-Qunused-arguments");
        command
    }

    fn input(source: &CompiledSource) -> [&OsStr; 4] {
        let macros = if source.has_macros { "-cpp" } else { "-nocpp" };
        [macros.as_ref(), "-x".as_ref(), "f95".as_ref(), source.path.as_os_str()]
    }

    fn command_with(&self, keep: impl Fn(&Argument) -> bool) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.arguments.iter().filter(|argument| keep(argument)).flat_map(|argument| &argument.words));
        command
    }

    fn options(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.arguments.iter().map(|argument| &*argument.option)
    }

    /// Each item of each `NAME=ITEM,ITEM`, with its name.
    fn lists(&self) -> impl Iterator<Item = (&str, &str)> {
        let lists = self.options().filter_map(|option| option.split_once('='));
        lists.flat_map(|(name, list)| list.split(',').map(move |item| (name, item)))
    }

    fn last_of(&self, names: &[&str]) -> Option<&str> {
        self.options().rfind(|option| names.contains(option))
    }

    fn values(&self, names: &[&str]) -> impl Iterator<Item = &OsStr> {
        self.arguments.iter().filter(|argument| names.contains(&&*argument.option)).map(|argument| &*argument.value)
    }
}

fn extension(path: &OsStr) -> &str {
    Path::new(path).extension().and_then(OsStr::to_str).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> CommandLine {
        CommandLine::new("flang".as_ref(), &line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn knows_which_commands_offload() {
        for (line, offloads) in [
            ("-fopenmp --offload-arch=gfx90a", true),
            ("-fopenmp=libomp --offload-arch=gfx90a:xnack+,gfx942 --no-offload-arch=gfx942", true),
            ("-fopenmp -fopenmp-targets=amdgcn-amd-amdhsa", true),
            ("-fopenmp --offload-arch=sm_90", true),
            ("-fopenmp", false),
            ("--offload-arch=gfx90a", false),
            ("-fopenmp --offload-arch=gfx90a -fno-openmp", false),
            ("-fopenmp --offload-arch=gfx90a --no-offload-arch=all", false),
            ("-fopenmp --offload-arch=gfx90a --offload-host-only", false),
            ("-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu", false),
            ("-fopenmp --offload-arch=gfx90a -E", false),
            ("-fopenmp --offload-arch=gfx90a -Xlinker -E", true),
        ] {
            assert_eq!(parse(line).offloads(), offloads, "{line}");
        }
    }

    #[test]
    fn knows_which_commands_need_the_link_options() {
        let missing = |rest: &str| parse(&format!("-fopenmp --offload-arch=gfx90a {rest}")).missing_link_options();
        for (rest, needs) in [
            ("a.o -o app", true),
            ("a.f90", true),
            ("-c a.f90", false),
            ("-v", false),
            ("a.o --offload-arch=sm_90", false),
            ("a.o -Xoffload-linker -mllvm=-openmp-opt-inline-device=false", false),
        ] {
            assert_eq!(missing(rest).contains(&LINK_OPTION[1]), needs, "{rest}");
        }
        for (rest, needs) in [("-O2 -O0", true), ("", true), ("-O2", false), ("-O0 -Xoffload-linker --lto-O1", false)] {
            assert_eq!(missing(&format!("a.o {rest}")).contains(&OPTIMISED_LINK[1]), needs, "{rest}");
        }
    }

    #[test]
    fn finds_sources_with_their_form() {
        let found = |line| {
            let describe = |s: CompiledSource| format!("{} {:?} {}", s.path.display(), s.form, s.has_macros);
            parse(line).sources().into_iter().map(describe).collect::<Vec<_>>()
        };
        assert_eq!(found("a.f b.F90 c.c d.o -o e.f90 -MT f.f90"), ["a.f Fixed false", "b.F90 Free true"]);
        assert_eq!(found("a.F -ffree-form -nocpp"), ["a.F Free false"]);
        assert_eq!(found("-x f95-cpp-input a.txt -x none b.txt"), ["a.txt Free true"]);
    }

    #[test]
    fn reads_joined_and_separate_values() {
        let widths = ["-c", "-ffixed-line-length=80 -ffixed-line-length-132", "-ffixed-line-length=none"];
        assert_eq!(widths.map(|line| parse(line).fixed_line_length()), [None, Some(132), Some(UNLIMITED_COLUMNS)]);
        let line = parse("-Jmod -I a -Ib -DX -D Y=a=b -UX -DF(x)=x");
        assert_eq!(line.search_path(), ["a", "b", "mod"].map(PathBuf::from));
        let expected = [("X", Some("1")), ("Y", Some("a=b")), ("X", None), ("F", Some("x"))];
        assert!(line.macros().eq(expected.map(|(name, value)| (name.to_owned(), value.map(str::to_owned)))));
    }
}
