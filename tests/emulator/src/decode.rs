//! Turns machine code into instructions, by parsing what LLVM's disassembler prints.

use crate::access::{self, Access};
use crate::wave::{EXEC, M0, PRIVATE_APERTURE, SHARED_APERTURE, VCC, Wave};
use crate::{scalar, vector};
use std::ffi::{CStr, CString, c_char, c_void};

// libomptarget has already loaded libLLVM.
unsafe extern "C" {
    fn LLVMInitializeAMDGPUTargetInfo();
    fn LLVMInitializeAMDGPUTargetMC();
    fn LLVMInitializeAMDGPUDisassembler();
    fn LLVMCreateDisasmCPU(
        triple: *const c_char,
        cpu: *const c_char,
        info: usize,
        tag: i32,
        operand: usize,
        symbol: usize,
    ) -> *mut c_void;
    fn LLVMDisasmInstruction(
        context: *mut c_void,
        bytes: *const u8,
        count: u64,
        pc: u64,
        text: *mut c_char,
        room: usize,
    ) -> usize;
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Place {
    #[default]
    None,
    Scalar(usize),
    Vector(usize),
    Accumulator(usize),
    Scc,
    /// One constant, as an operand of 32 bits, an integer of 64 and a real of 64 read it.
    Constant {
        word: u32,
        integer: u64,
        real: u64,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Operand {
    pub place: Place,
    pub negate: bool,
    pub absolute: bool,
    pub sign_extend: bool,
    /// The first bit and the width of an SDWA selection.
    pub field: Option<(u32, u32)>,
}

pub type Compute = fn(&mut Wave, &Instruction);

#[derive(Clone, Copy)]
pub enum Action {
    Scalar(Compute),
    /// With the cycles for which it holds its SIMD.
    Vector(Compute, u32),
    Access(Access),
    /// The most vector and other accesses that may still be pending.
    Wait(usize, usize),
    Barrier,
    Sleep,
    End,
    Trap,
}

pub struct Instruction {
    pub text: String,
    pub name: String,
    pub bytes: u64,
    pub action: Action,
    pub operands: [Operand; 5],
    pub count: usize,
    pub clamp: bool,
    pub scale: f64,
    /// For each source, a bit: which half feeds the low and the high result of a packed operation, and whether negated.
    pub halves: [u8; 2],
    pub negated_halves: [u8; 2],
    /// For a comparison: bits for less, equal, greater and unordered.
    pub relation: u8,
    modifiers: Vec<String>,
}

impl Instruction {
    pub fn modifier(&self, name: &str) -> Option<&str> {
        self.modifiers.iter().find_map(|word| match word.strip_prefix(name)? {
            "" => Some(""),
            rest => rest.strip_prefix([':', '(']).map(|value| value.trim_end_matches(')')),
        })
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        integer(self.modifier(name)?)
    }

    fn bits(&self, name: &str) -> Option<u8> {
        Some(self.modifier(name)?.bytes().filter(u8::is_ascii_digit).rev().fold(0, |bits, digit| bits << 1 | digit & 1))
    }

    fn field(&self, name: &str) -> Option<(u32, u32)> {
        let (unit, index) = self.modifier(name)?.split_once('_')?;
        let width = if unit == "BYTE" { 8 } else { 16 };
        Some((index.parse::<u32>().ok()? * width, width))
    }
}

pub struct Decoder(*mut c_void);

// The chip's lock guards the one decoder.
unsafe impl Send for Decoder {}

impl Decoder {
    pub fn new(arch: &str) -> Self {
        let cpu = CString::new(arch).expect("no NUL");
        unsafe {
            LLVMInitializeAMDGPUTargetInfo();
            LLVMInitializeAMDGPUTargetMC();
            LLVMInitializeAMDGPUDisassembler();
            Self(LLVMCreateDisasmCPU(c"amdgcn-amd-amdhsa".as_ptr(), cpu.as_ptr(), 0, 0, 0, 0))
        }
    }

    pub fn decode(&self, pc: u64) -> Result<Instruction, String> {
        let mut buffer = [0; 256];
        let bytes =
            unsafe { LLVMDisasmInstruction(self.0, pc as *const u8, 12, pc, buffer.as_mut_ptr(), buffer.len()) };
        let text = unsafe { CStr::from_ptr(buffer.as_ptr()) }.to_string_lossy();
        parse(text.trim(), bytes as u64).ok_or_else(|| format!("unsupported instruction `{}`", text.trim()))
    }
}

/// Replaces a field of the MODE register with its value, which is fixed: round to nearest, with denormals.
fn with_mode_value(text: &str) -> Option<String> {
    const MODE: u32 = 0x3f0;
    let (before, rest) = text.split_once("hwreg(HW_REG_MODE, ")?;
    let (field, after) = rest.split_once(')')?;
    let (first, width) = field.split_once(", ")?;
    Some(format!("{before}{}{after}", MODE >> first.parse::<u32>().ok()? & ((1 << width.parse::<u32>().ok()?) - 1)))
}

fn parse(text: &str, bytes: u64) -> Option<Instruction> {
    let plain = with_mode_value(text);
    let mut words = plain.as_deref().unwrap_or(text).split_whitespace();
    let name = words.next()?;
    let name = ["_e32", "_e64", "_sdwa"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let mut it = Instruction {
        text: text.into(),
        name: name.into(),
        bytes,
        action: Action::End,
        operands: Default::default(),
        count: 0,
        clamp: false,
        scale: 1.0,
        halves: [0; 2],
        negated_halves: [0; 2],
        relation: relation(name),
        modifiers: Vec::new(),
    };
    for word in words {
        match operand(word.trim_end_matches(',')) {
            Some(operand) => (*it.operands.get_mut(it.count)?, it.count) = (operand, it.count + 1),
            None if word.ends_with(',') => return None,
            None => it.modifiers.push(word.into()),
        }
    }
    it.clamp = it.modifier("clamp").is_some();
    it.scale = it.number("mul").unwrap_or(1) as f64 / it.number("div").unwrap_or(1) as f64;
    it.halves = [it.bits("op_sel").unwrap_or(0), it.bits("op_sel_hi").unwrap_or(7)];
    it.negated_halves = [it.bits("neg_lo").unwrap_or(0), it.bits("neg_hi").unwrap_or(0)];
    if it.modifier("dst_unused").is_some_and(|mode| mode != "UNUSED_PAD")
        || it.halves[0] != 0 && !name.starts_with("v_pk_")
    {
        return None;
    }
    let first_source = 1 + usize::from(name.contains("_co_"));
    for (index, selection) in [(0, "dst_sel"), (first_source, "src0_sel"), (first_source + 1, "src1_sel")] {
        it.operands[index].field = it.field(selection);
    }
    let pending = |counter| it.number(counter).map_or(usize::MAX, |count| count as usize);
    it.action = match name {
        "s_waitcnt" => Action::Wait(pending("vmcnt"), pending("lgkmcnt")),
        "s_barrier" => Action::Barrier,
        "s_sleep" => Action::Sleep,
        "s_endpgm" => Action::End,
        "s_trap" => Action::Trap,
        _ if name.starts_with("v_") => Action::Vector(vector::lookup(name)?, vector::cycles(name)),
        _ => access::lookup(&it).map(Action::Access).or(scalar::lookup(name).map(Action::Scalar))?,
    };
    Some(it)
}

fn relation(name: &str) -> u8 {
    const RELATIONS: [&str; 16] =
        ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];
    match name.split('_').nth(2) {
        Some("ne") => 5,
        Some("t") => 15,
        word => RELATIONS.iter().position(|&known| Some(known) == word).unwrap_or(0) as u8,
    }
}

fn integer(text: &str) -> Option<i64> {
    if let Some(rest) = text.strip_prefix("-0x") {
        return i64::from_str_radix(rest, 16).ok().map(|value| -value);
    }
    text.strip_prefix("0x")
        .map_or(text.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok().map(|value| value as i64))
}

fn operand(text: &str) -> Option<Operand> {
    let within = |open: &str, close: char| operand(text.strip_prefix(open)?.strip_suffix(close)?);
    if let Some(place) = place(text) {
        Some(Operand { place, ..Default::default() })
    } else if let Some(inner) = text.strip_prefix('-').and_then(operand).or_else(|| within("neg(", ')')) {
        Some(Operand { negate: true, ..inner })
    } else if let Some(inner) = within("|", '|') {
        Some(Operand { absolute: true, ..inner })
    } else {
        within("lit(", ')').or_else(|| within("sext(", ')').map(|inner| Operand { sign_extend: true, ..inner }))
    }
}

fn place(text: &str) -> Option<Place> {
    let wide = |value: u64| Place::Constant { word: value as u32, integer: value, real: value };
    let register = |file: char| text.strip_prefix(file)?.trim_start_matches('[').split(':').next()?.parse().ok();
    Some(match text {
        "off" => Place::None,
        "vcc" | "vcc_lo" => Place::Scalar(VCC),
        "vcc_hi" => Place::Scalar(VCC + 1),
        "exec" | "exec_lo" => Place::Scalar(EXEC),
        "exec_hi" => Place::Scalar(EXEC + 1),
        "flat_scratch" | "flat_scratch_lo" => Place::Scalar(102),
        "flat_scratch_hi" => Place::Scalar(103),
        "m0" => Place::Scalar(M0),
        "scc" | "src_scc" => Place::Scc,
        "src_shared_base" => wide(SHARED_APERTURE << 32),
        "src_private_base" => wide(PRIVATE_APERTURE << 32),
        _ => match (register('s'), register('v'), register('a'), integer(text)) {
            (Some(index), ..) => Place::Scalar(index),
            (_, Some(index), ..) => Place::Vector(index),
            (_, _, Some(index), _) => Place::Accumulator(index),
            // A literal of 32 bits is the high half of a real.
            (.., Some(value)) if text.starts_with("0x") && value as u64 >> 32 == 0 => {
                Place::Constant { word: value as u32, integer: value as u64, real: (value as u64) << 32 }
            }
            (.., Some(value)) => wide(value as u64),
            _ => {
                let real: f64 = text.parse().ok()?;
                Place::Constant { word: (real as f32).to_bits(), integer: real.to_bits(), real: real.to_bits() }
            }
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wave::LANES;

    /// Runs a vector instruction on the given words in v1, v2 and v3, and returns v0.
    fn run(text: &str, sources: [u32; 3]) -> u32 {
        let it = parse(text, 8).expect("it is supported");
        let Action::Vector(compute, _) = it.action else { panic!("{text} is no vector instruction") };
        let mut wave = Wave::new(0, 8, 8, 0);
        wave.set_pair(EXEC, 1);
        sources.into_iter().zip(1..).for_each(|(word, register)| wave.vectors[register] = [word; LANES]);
        compute(&mut wave, &it);
        assert_eq!(wave.vectors[0][1], crate::memory::POISON, "a lane that is off keeps its value");
        wave.vectors[0][0]
    }

    #[test]
    fn selections_choose_parts_of_words() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let words @ [a, b, c] = [rng.u32(..), rng.u32(..), rng.u32(..)];
            let pair = |low: u32, high: u32| low & 0xffff | high << 16;
            let swapped = run("v_pk_add_u16 v0, v1, v2 op_sel:[0,1] op_sel_hi:[1,0]", words);
            assert_eq!(swapped, pair(a.wrapping_add(b >> 16), (a >> 16).wrapping_add(b)));
            let [low, high] = [0, 16].map(|shift| (a >> shift).wrapping_mul(b >> shift).wrapping_add(c >> shift));
            assert_eq!(run("v_pk_mad_u16 v0, v1, v2, v3", words), pair(low, high));
            let bytes =
                "v_add_u32_sdwa v0, sext(v1), v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_1";
            assert_eq!(run(bytes, words), ((a >> 8) as i8 as u32).wrapping_add(b >> 16));
        }
    }

    #[test]
    fn what_is_not_implemented_is_refused() {
        for text in
            ["v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[2:3], a[0:1]", "v_mov_b32_dpp v0, v1 row_shr:1", "s_rfe_b64 s[0:1]"]
        {
            assert!(parse(text, 8).is_none(), "{text}");
        }
    }
}
