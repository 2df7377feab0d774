//! Vector arithmetic.

use crate::decode::{Compute, Instruction};
use crate::scalar::{extract, found, holds};
use crate::wave::{EXEC, LANES, Lanes, Value, Wave};
use std::array::from_fn;
use std::f64::consts::TAU;
use std::num::FpCategory;

/// `op!(a: f64, b: f64 => a + b)` sets the first operand from the others in each lane. `from N` names the first
/// source's position, and `with it` gives the expression the instruction.
macro_rules! op {
    (from $first:literal with $it:ident, $($name:ident: $kind:ty),* => $result:expr) => {
        |w, $it| {
            let mut positions = $first..;
            $(let $name: Lanes<$kind> = w.read($it, positions.next().expect("endless"));)*
            w.write($it, from_fn(|lane| { $(let $name = $name[lane];)* $result }));
        }
    };
    (with $it:ident, $($rest:tt)*) => { op!(from 1 with $it, $($rest)*) };
    (from $first:literal $($rest:tt)*) => { op!(from $first with it, $($rest)*) };
    ($($rest:tt)*) => { op!(from 1 with it, $($rest)*) };
}

/// The same operations for both kinds of real.
macro_rules! reals {
    ($name:expr, $suffix:literal, $f:ident) => {
        match $name {
            concat!("v_add_", $suffix) => return Some(op!(a: $f, b: $f => a + b)),
            concat!("v_sub_", $suffix) => return Some(op!(a: $f, b: $f => a - b)),
            concat!("v_subrev_", $suffix) => return Some(op!(a: $f, b: $f => b - a)),
            concat!("v_mul_", $suffix) => return Some(op!(a: $f, b: $f => a * b)),
            concat!("v_fma_", $suffix) | concat!("v_fmamk_", $suffix) | concat!("v_fmaak_", $suffix) => return Some(op!(a: $f, b: $f, c: $f => a.mul_add(b, c))),
            concat!("v_fmac_", $suffix) => return Some(op!(from 0 c: $f, a: $f, b: $f => a.mul_add(b, c))),
            concat!("v_min_", $suffix) => return Some(op!(a: $f, b: $f => if a == b && a.is_sign_negative() { a } else if a == b { b } else { a.min(b) })),
            concat!("v_max_", $suffix) => return Some(op!(a: $f, b: $f => if a == b && a.is_sign_positive() { a } else if a == b { b } else { a.max(b) })),
            concat!("v_rcp_", $suffix) | concat!("v_rcp_iflag_", $suffix) => return Some(op!(a: $f => a.recip())),
            concat!("v_sqrt_", $suffix) => return Some(op!(a: $f => a.sqrt())),
            concat!("v_rsq_", $suffix) => return Some(op!(a: $f => a.sqrt().recip())),
            concat!("v_floor_", $suffix) => return Some(op!(a: $f => a.floor())),
            concat!("v_ceil_", $suffix) => return Some(op!(a: $f => a.ceil())),
            concat!("v_trunc_", $suffix) => return Some(op!(a: $f => a.trunc())),
            concat!("v_rndne_", $suffix) => return Some(op!(a: $f => a.round_ties_even())),
            concat!("v_fract_", $suffix) => return Some(op!(a: $f => (a - a.floor()).clamp(0.0, (1.0 as $f).next_down()))),
            concat!("v_ldexp_", $suffix) => return Some(op!(a: $f, b: i32 => if b == 0 { a } else { ldexp(a.into(), b) as $f })),
            concat!("v_frexp_mant_", $suffix) => return Some(op!(a: $f => split(a.into()).0 as $f)),
            concat!("v_frexp_exp_i32_", $suffix) => return Some(op!(a: $f => split(a.into()).1)),
            concat!("v_cvt_", $suffix, "_i32") => return Some(op!(a: i32 => a as $f)),
            concat!("v_cvt_", $suffix, "_u32") => return Some(op!(a: u32 => a as $f)),
            concat!("v_cvt_i32_", $suffix) => return Some(op!(a: $f => a as i32)),
            concat!("v_cvt_u32_", $suffix) => return Some(op!(a: $f => a as u32)),
            // The three steps of a division give the correctly rounded quotient, so the last alone computes it.
            concat!("v_div_scale_", $suffix) => return Some(|w, it| {
                w.write(it, w.read::<$f>(it, 2));
                w.set_uniform(&it.operands[1], 0u64);
            }),
            concat!("v_div_fmas_", $suffix) => return Some(op!(a: $f => a)),
            concat!("v_div_fixup_", $suffix) => return Some(op!(from 2 b: $f, a: $f => a / b)),
            concat!("v_cmp_class_", $suffix) => return Some(|w, it| {
                let (a, classes) = (w.read::<$f>(it, 1), w.read::<u32>(it, 2));
                w.write_mask(&it.operands[0], |lane| classes[lane] >> class(a[lane].classify(), a[lane].is_sign_negative()) & 1 != 0);
            }),
            _ => {}
        }
    };
}

macro_rules! integers {
    ($name:expr, $($suffix:literal $t:ty),*) => {
        match $name {
            $(concat!("v_add_", $suffix) => return Some(op!(with it, a: $t, b: $t => if it.clamp { a.saturating_add(b) } else { a.wrapping_add(b) })),
              concat!("v_sub_", $suffix) => return Some(op!(with it, a: $t, b: $t => if it.clamp { a.saturating_sub(b) } else { a.wrapping_sub(b) })),
              concat!("v_subrev_", $suffix) => return Some(op!(with it, b: $t, a: $t => if it.clamp { a.saturating_sub(b) } else { a.wrapping_sub(b) })),
              concat!("v_mul_lo_", $suffix) => return Some(op!(a: $t, b: $t => a.wrapping_mul(b))),
              concat!("v_mad_", $suffix) | concat!("v_mad_legacy_", $suffix) => return Some(op!(a: $t, b: $t, c: $t => a.wrapping_mul(b).wrapping_add(c))),
              concat!("v_min_", $suffix) => return Some(op!(a: $t, b: $t => a.min(b))),
              concat!("v_max_", $suffix) => return Some(op!(a: $t, b: $t => a.max(b))),
              concat!("v_min3_", $suffix) => return Some(op!(a: $t, b: $t, c: $t => a.min(b).min(c))),
              concat!("v_max3_", $suffix) => return Some(op!(a: $t, b: $t, c: $t => a.max(b).max(c))),
              concat!("v_med3_", $suffix) => return Some(op!(a: $t, b: $t, c: $t => c.clamp(a.min(b), a.max(b)))),)*
            _ => {}
        }
    };
}

unsafe extern "C" {
    safe fn ldexp(x: f64, exponent: i32) -> f64;
    safe fn frexp(x: f64, exponent: &mut i32) -> f64;
}

fn split(x: f64) -> (f64, i32) {
    let mut exponent = 0;
    if x.is_finite() { (frexp(x, &mut exponent), exponent) } else { (x, 0) }
}

fn class(category: FpCategory, negative: bool) -> u32 {
    let size = match category {
        FpCategory::Nan => return 1,
        FpCategory::Zero => 0,
        FpCategory::Subnormal => 1,
        FpCategory::Normal => 2,
        FpCategory::Infinite => 3,
    };
    if negative { 5 - size } else { 6 + size }
}

/// The 53 bits of 2/π that segment `segment` of the range reduction of `x` needs.
fn two_over_pi(x: f64, segment: u32) -> f64 {
    const BITS: [u64; 20] = [
        0xa2f9836e4e441529,
        0xfc2757d1f534ddc0,
        0xdb6295993c439041,
        0xfe5163abdebbc561,
        0xb7246e3a424dd2e0,
        0x06492eea09d1921c,
        0xfe1deb1cb129a73e,
        0xe88235f52ebb4484,
        0xe99c7026b45f7e41,
        0x3991d639835339f4,
        0x9c845f8bbdf9283b,
        0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f,
        0x6d367ecf27cb09b7,
        0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea,
        0x6bfb5fb11f8d5d08,
        0x56033046fc7b6bab,
        0xf0cfbc209af4361d,
    ];
    let exponent = (x.to_bits() >> 52 & 0x7ff) as usize;
    let first = (segment as usize & 31) * 53 + exponent.saturating_sub(1077);
    let word = |index: usize| u128::from(BITS.get(index).copied().unwrap_or(0));
    let bits = (word(first / 64) << 64 | word(first / 64 + 1)) << (first % 64) >> 75;
    ldexp(bits as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - first as i32)
}

fn compare<T: Value>(w: &mut Wave, it: &Instruction) {
    let (a, b) = (w.read::<T>(it, 1), w.read::<T>(it, 2));
    w.write_mask(&it.operands[0], |lane| holds(it.relation, a[lane], b[lane]));
    if it.name.as_bytes()[5] == b'x' {
        w.set_pair(EXEC, w.uniform(&it.operands[0]));
    }
}

/// An addition or subtraction that gives a carry, and takes one if it has a fifth operand.
fn with_carry(w: &mut Wave, it: &Instruction, sum: impl Fn(i64, i64, i64) -> i64) {
    let (a, b, carry) = (w.read::<u32>(it, 2), w.read::<u32>(it, 3), w.uniform::<u64>(&it.operands[4]));
    let sums: Lanes<i64> = from_fn(|lane| sum(a[lane].into(), b[lane].into(), (carry >> lane & 1) as i64));
    w.write(it, sums.map(|sum| if it.clamp { sum.clamp(0, u32::MAX.into()) } else { sum } as u32));
    w.write_mask(&it.operands[1], |lane| sums[lane] >> 32 != 0);
}

fn multiply_add<T: Value + Into<i128>, Wide: Value + Into<i128>>(w: &mut Wave, it: &Instruction) {
    let (a, b, c) = (w.read::<T>(it, 2), w.read::<T>(it, 3), w.read::<Wide>(it, 4));
    let exact: Lanes<i128> = from_fn(|lane| a[lane].into() * b[lane].into() + c[lane].into());
    w.write(it, exact.map(|value| value as u64));
    w.write_mask(&it.operands[1], |lane| exact[lane] >> 64 & 1 != 0);
}

/// An operation on pairs of words, of which `op_sel` and `op_sel_hi` choose the sources.
fn packed(w: &mut Wave, it: &Instruction, compute: impl Fn([f32; 3]) -> f32) {
    let sources: [Lanes<u64>; 3] = from_fn(|source| pair_of_words(w, it, source + 1));
    let half = |lane: usize, half: usize| {
        let word = |source: usize| (sources[source][lane] >> (32 * (it.halves[half] >> source & 1))) as u32;
        compute(from_fn(|source| f32::from_bits(word(source) ^ u32::from(it.negated_halves[half] >> source & 1) << 31)))
            .bits()
    };
    w.write(it, from_fn(|lane| half(lane, 0) | half(lane, 1) << 32));
}

/// An operation on the halves of words, which `op_sel` and `op_sel_hi` choose.
fn packed_halves(w: &mut Wave, it: &Instruction, compute: impl Fn([u16; 3]) -> u16) {
    let sources: [Lanes<u32>; 3] = from_fn(|source| w.read(it, source + 1));
    let half = |lane: usize, half: usize| {
        u32::from(compute(from_fn(|source| (sources[source][lane] >> (16 * (it.halves[half] >> source & 1))) as u16)))
    };
    w.write(it, from_fn(|lane| half(lane, 0) | half(lane, 1) << 16));
}

/// `halves!(i16, it, [a, b, _] => a.min(b))` reads the halves as that type.
macro_rules! halves {
    ($kind:ty, $it:ident, $sources:pat_param => $result:expr) => {
        |w, $it| {
            packed_halves(w, $it, |sources| {
                let $sources = sources.map(|half| half as $kind);
                ($result) as u16
            })
        }
    };
}

fn pair_of_words(w: &Wave, it: &Instruction, position: usize) -> Lanes<u64> {
    match it.operands[position].place {
        crate::decode::Place::Constant { word, .. } => [word.into(); LANES],
        _ => w.read(it, position),
    }
}

fn permute(high: u32, low: u32, selectors: u32) -> u32 {
    let bytes = (high.bits() << 32 | low.bits()).to_le_bytes();
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match usize::from(selector) {
        index @ 0..8 => bytes[index],
        sign @ 8..12 => (bytes[2 * (sign - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }))
}

fn count_below(w: &mut Wave, it: &Instruction, half: usize) {
    let (mask, base) = (w.read::<u32>(it, 1), w.read::<u32>(it, 2));
    w.write(
        it,
        from_fn(|lane| {
            base[lane].wrapping_add((mask[lane] & (((1u64 << lane) - 1) >> (32 * half)) as u32).count_ones())
        }),
    );
}

fn u24(a: u32) -> u64 {
    (a & 0xff_ffff).into()
}

fn i24(a: i32) -> i64 {
    (a << 8 >> 8).into()
}

/// Cycles on a SIMD of 16 lanes, as in LLVM's scheduling model of gfx90a and gfx942.
pub fn cycles(name: &str) -> u32 {
    let transcendental = ["v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos", "v_trig"];
    if transcendental.iter().any(|prefix| name.starts_with(prefix)) { 16 } else { 4 }
}

pub fn lookup(name: &str) -> Option<Compute> {
    reals!(name, "f32", f32);
    reals!(name, "f64", f64);
    integers!(name, "u32" u32, "i32" i32, "u16" u16, "i16" i16);
    Some(match name {
        "v_nop" => |_, _| {},
        "v_mov_b32" | "v_accvgpr_read_b32" | "v_accvgpr_write_b32" | "v_accvgpr_mov_b32" => op!(a: u32 => a),
        "v_mov_b64" => op!(a: u64 => a),
        "v_pk_mov_b32" => |w, it| {
            let sources = [1, 2].map(|position| pair_of_words(w, it, position));
            let word =
                |lane: usize, source: usize| sources[source][lane] >> (32 * (it.halves[0] >> source & 1)) & 0xffff_ffff;
            w.write(it, from_fn(|lane| word(lane, 0) | word(lane, 1) << 32));
        },
        "v_swap_b32" => |w, it| {
            let [a, b] = [0, 1].map(|position| w.row(it.operands[position].place).expect("a register"));
            for lane in crate::wave::lanes_in(w.exec()) {
                (w.vectors[a][lane], w.vectors[b][lane]) = (w.vectors[b][lane], w.vectors[a][lane]);
            }
        },
        "v_cndmask_b32" => |w, it| {
            let (a, b, mask) = (w.read::<u32>(it, 1), w.read::<u32>(it, 2), w.uniform::<u64>(&it.operands[3]));
            w.write(it, from_fn(|lane| if mask >> lane & 1 != 0 { b[lane] } else { a[lane] }));
        },
        "v_readfirstlane_b32" => {
            |w, it| w.set_uniform(&it.operands[0], w.read::<u32>(it, 1)[w.exec().trailing_zeros() as usize % LANES])
        }
        "v_readlane_b32" => |w, it| {
            w.set_uniform(&it.operands[0], w.read::<u32>(it, 1)[w.uniform::<u32>(&it.operands[2]) as usize % LANES])
        },
        "v_writelane_b32" => |w, it| {
            let (row, lane) =
                (w.row(it.operands[0].place).expect("a register"), w.uniform::<u32>(&it.operands[2]) as usize % LANES);
            w.vectors[row][lane] = w.uniform(&it.operands[1]);
        },
        "v_mbcnt_lo_u32_b32" => |w, it| count_below(w, it, 0),
        "v_mbcnt_hi_u32_b32" => |w, it| count_below(w, it, 1),

        "v_not_b32" => op!(a: u32 => !a),
        "v_and_b32" => op!(a: u32, b: u32 => a & b),
        "v_or_b32" => op!(a: u32, b: u32 => a | b),
        "v_xor_b32" => op!(a: u32, b: u32 => a ^ b),
        "v_xnor_b32" => op!(a: u32, b: u32 => !(a ^ b)),
        "v_or3_b32" => op!(a: u32, b: u32, c: u32 => a | b | c),
        "v_and_or_b32" => op!(a: u32, b: u32, c: u32 => a & b | c),
        "v_lshl_or_b32" => op!(a: u32, b: u32, c: u32 => a.wrapping_shl(b) | c),
        "v_lshlrev_b16" => op!(b: u32, a: u16 => a.wrapping_shl(b)),
        "v_lshlrev_b32" => op!(b: u32, a: u32 => a.wrapping_shl(b)),
        "v_lshlrev_b64" => op!(b: u32, a: u64 => a.wrapping_shl(b)),
        "v_lshrrev_b16" => op!(b: u32, a: u16 => a.wrapping_shr(b)),
        "v_lshrrev_b32" => op!(b: u32, a: u32 => a.wrapping_shr(b)),
        "v_lshrrev_b64" => op!(b: u32, a: u64 => a.wrapping_shr(b)),
        "v_ashrrev_i16" => op!(b: u32, a: i16 => a.wrapping_shr(b)),
        "v_ashrrev_i32" => op!(b: u32, a: i32 => a.wrapping_shr(b)),
        "v_ashrrev_i64" => op!(b: u32, a: i64 => a.wrapping_shr(b)),
        "v_bfrev_b32" => op!(a: u32 => a.reverse_bits()),
        "v_bfe_u32" => op!(a: u32, b: u32, c: u32 => extract(a.into(), b & 31, c & 31, false) as u32),
        "v_bfe_i32" => op!(a: i32, b: u32, c: u32 => extract(a.into(), b & 31, c & 31, true) as u32),
        "v_bfi_b32" => op!(mask: u32, a: u32, b: u32 => mask & a | !mask & b),
        "v_bfm_b32" => op!(a: u32, b: u32 => (1u32.wrapping_shl(a) - 1).wrapping_shl(b)),
        "v_alignbit_b32" => op!(a: u32, b: u32, c: u32 => ((a.bits() << 32 | b.bits()) >> (c & 31)) as u32),
        "v_alignbyte_b32" => op!(a: u32, b: u32, c: u32 => ((a.bits() << 32 | b.bits()) >> (8 * (c & 3))) as u32),
        "v_perm_b32" => op!(a: u32, b: u32, c: u32 => permute(a, b, c)),
        "v_bcnt_u32_b32" => op!(a: u32, b: u32 => a.count_ones().wrapping_add(b)),
        "v_ffbl_b32" => op!(a: u32 => found(a.trailing_zeros(), 32)),
        "v_ffbh_u32" => op!(a: u32 => found(a.leading_zeros(), 32)),
        "v_ffbh_i32" => op!(a: i32 => found((a ^ a >> 31).leading_zeros(), 32)),

        "v_add_co_u32" | "v_addc_co_u32" => |w, it| with_carry(w, it, |a, b, carry| a + b + carry),
        "v_sub_co_u32" | "v_subb_co_u32" => |w, it| with_carry(w, it, |a, b, carry| a - b - carry),
        "v_subrev_co_u32" | "v_subbrev_co_u32" => |w, it| with_carry(w, it, |a, b, carry| b - a - carry),
        "v_add3_u32" => op!(a: u32, b: u32, c: u32 => a.wrapping_add(b).wrapping_add(c)),
        "v_xad_u32" => op!(a: u32, b: u32, c: u32 => (a ^ b).wrapping_add(c)),
        "v_sad_u32" => op!(a: u32, b: u32, c: u32 => a.abs_diff(b).wrapping_add(c)),
        "v_add_lshl_u32" => op!(a: u32, b: u32, c: u32 => a.wrapping_add(b).wrapping_shl(c)),
        "v_lshl_add_u32" => op!(a: u32, b: u32, c: u32 => a.wrapping_shl(b).wrapping_add(c)),
        "v_lshl_add_u64" => op!(a: u64, b: u32, c: u64 => (a << (b & 7)).wrapping_add(c)),
        "v_mul_hi_u32" => op!(a: u32, b: u32 => ((a.bits() * b.bits()) >> 32) as u32),
        "v_mul_hi_i32" => op!(a: i32, b: i32 => ((i64::from(a) * i64::from(b)) >> 32) as u32),
        "v_mul_u32_u24" => op!(a: u32, b: u32 => (u24(a) * u24(b)) as u32),
        "v_mul_i32_i24" => op!(a: i32, b: i32 => (i24(a) * i24(b)) as u32),
        "v_mul_hi_u32_u24" => op!(a: u32, b: u32 => ((u24(a) * u24(b)) >> 32) as u32),
        "v_mul_hi_i32_i24" => op!(a: i32, b: i32 => ((i24(a) * i24(b)) >> 32) as u32),
        "v_mad_u32_u24" => op!(a: u32, b: u32, c: u32 => (u24(a) * u24(b) + c.bits()) as u32),
        "v_mad_i32_i24" => op!(a: i32, b: i32, c: i32 => (i24(a) * i24(b) + i64::from(c)) as u32),
        "v_mad_u32_u16" => op!(a: u16, b: u16, c: u32 => (a.bits() * b.bits() + c.bits()) as u32),
        "v_mad_i32_i16" => op!(a: i16, b: i16, c: i32 => (i32::from(a) * i32::from(b)).wrapping_add(c)),
        "v_mad_u64_u32" => multiply_add::<u32, u64>,
        "v_mad_i64_i32" => multiply_add::<i32, i64>,

        "v_mad_f32" | "v_madak_f32" | "v_madmk_f32" => op!(a: f32, b: f32, c: f32 => a * b + c),
        "v_mac_f32" => op!(from 0 c: f32, a: f32, b: f32 => a * b + c),
        "v_min3_f32" => op!(a: f32, b: f32, c: f32 => a.min(b).min(c)),
        "v_max3_f32" => op!(a: f32, b: f32, c: f32 => a.max(b).max(c)),
        "v_med3_f32" => op!(a: f32, b: f32, c: f32 => a.min(b).max(a.max(b).min(c))),
        "v_exp_f32" => op!(a: f32 => a.exp2()),
        "v_log_f32" => op!(a: f32 => a.log2()),
        "v_sin_f32" => op!(a: f32 => (f64::from(a) * TAU).sin() as f32),
        "v_cos_f32" => op!(a: f32 => (f64::from(a) * TAU).cos() as f32),
        "v_cvt_f32_f64" => op!(a: f64 => a as f32),
        "v_cvt_f64_f32" => op!(a: f32 => f64::from(a)),
        "v_cvt_flr_i32_f32" => op!(a: f32 => a.floor() as i32),
        "v_cvt_f32_ubyte0" => op!(a: u32 => f32::from(a as u8)),
        "v_cvt_f32_ubyte1" => op!(a: u32 => f32::from((a >> 8) as u8)),
        "v_cvt_f32_ubyte2" => op!(a: u32 => f32::from((a >> 16) as u8)),
        "v_cvt_f32_ubyte3" => op!(a: u32 => f32::from((a >> 24) as u8)),
        "v_trig_preop_f64" => op!(a: f64, segment: u32 => two_over_pi(a, segment)),
        "v_pk_add_f32" => |w, it| packed(w, it, |[a, b, _]| a + b),
        "v_pk_mul_f32" => |w, it| packed(w, it, |[a, b, _]| a * b),
        "v_pk_fma_f32" => |w, it| packed(w, it, |[a, b, c]| a.mul_add(b, c)),
        "v_pk_add_u16" => halves!(u16, it, [a, b, _] => if it.clamp { a.saturating_add(b) } else { a.wrapping_add(b) }),
        "v_pk_add_i16" => halves!(i16, it, [a, b, _] => if it.clamp { a.saturating_add(b) } else { a.wrapping_add(b) }),
        "v_pk_sub_u16" => halves!(u16, it, [a, b, _] => if it.clamp { a.saturating_sub(b) } else { a.wrapping_sub(b) }),
        "v_pk_sub_i16" => halves!(i16, it, [a, b, _] => if it.clamp { a.saturating_sub(b) } else { a.wrapping_sub(b) }),
        "v_pk_mul_lo_u16" => halves!(u16, it, [a, b, _] => a.wrapping_mul(b)),
        "v_pk_mad_u16" | "v_pk_mad_i16" => halves!(u16, it, [a, b, c] => a.wrapping_mul(b).wrapping_add(c)),
        "v_pk_min_u16" => halves!(u16, it, [a, b, _] => a.min(b)),
        "v_pk_min_i16" => halves!(i16, it, [a, b, _] => a.min(b)),
        "v_pk_max_u16" => halves!(u16, it, [a, b, _] => a.max(b)),
        "v_pk_max_i16" => halves!(i16, it, [a, b, _] => a.max(b)),
        "v_pk_lshlrev_b16" => halves!(u16, it, [b, a, _] => a.wrapping_shl(b.into())),
        "v_pk_lshrrev_b16" => halves!(u16, it, [b, a, _] => a.wrapping_shr(b.into())),
        "v_pk_ashrrev_i16" => halves!(i16, it, [b, a, _] => a.wrapping_shr(b as u32)),

        _ if name.starts_with("v_cmp") => match name.rsplit('_').next()? {
            "u16" => compare::<u16>,
            "i16" => compare::<i16>,
            "u32" => compare::<u32>,
            "i32" => compare::<i32>,
            "u64" => compare::<u64>,
            "i64" => compare::<i64>,
            "f32" => compare::<f32>,
            "f64" => compare::<f64>,
            _ => return None,
        },
        _ => return None,
    })
}
