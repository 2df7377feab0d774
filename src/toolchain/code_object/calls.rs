//! Which functions a kernel calls out of line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use serde::Serialize;

use super::Elf;

/// The back end takes a function's address with `s_getpc_b64 s[N:N+1]`, then `s_add_u32 sN, sN, OFFSET`.
/// These are the two as (mask, value) in the GFX9 encoding, with the registers left open.
const GET_PC: (u32, u32) = (0xff80_ffff, 0xbe80_1c00);
const ADD_LITERAL: (u32, u32) = (0xff80_ff00, 0x8000_ff00);

#[derive(Clone, Debug, Serialize)]
pub struct Function {
    /// The private copies that OpenMPOpt makes of procedures have no symbol.
    pub name: Option<String>,
    pub address: u64,
    pub bytes: u64,
}

pub struct Graph {
    /// By address.
    functions: BTreeMap<u64, Function>,
    /// From the address of an instruction to the address in the code that it computes.
    references: BTreeMap<u64, u64>,
}

impl Graph {
    pub fn new(image: &Elf) -> Result<Self> {
        let text = image.section_by_name(".text").context("a code object has no code")?;
        let code = text.address()..text.address().saturating_add(text.size());
        let mut references = references(text.data()?, code.start);
        references.retain(|_, target| code.contains(target));

        let mut functions = BTreeMap::new();
        for symbol in image.symbols().chain(image.dynamic_symbols()).filter(|symbol| symbol.kind() == SymbolKind::Text)
        {
            let (name, address) = (Some(symbol.name()?.to_owned()), symbol.address());
            functions.insert(address, Function { name, address, bytes: symbol.size() });
        }
        // A target inside a function is that of a long branch. Any other starts a function that runs to the next.
        let is_known = |target: u64| functions.range(..=target).next_back().is_some_and(|(_, f)| target < f.end());
        let nameless: BTreeSet<_> = references.values().copied().filter(|&target| !is_known(target)).collect();
        for address in nameless.into_iter().rev() {
            let end = functions.range(address..).next().map_or(code.end, |(&next, _)| next);
            functions.insert(address, Function { name: None, address, bytes: end - address });
        }
        Ok(Self { functions, references })
    }

    /// The other functions that the one at `start` can reach, by address.
    pub fn reachable_from(&self, start: u64) -> Vec<Function> {
        let (mut seen, mut unvisited) = (BTreeSet::from([start]), vec![start]);
        while let Some(address) = unvisited.pop() {
            let Some(function) = self.functions.get(&address) else { continue };
            let targets = self.references.range(address..function.end()).map(|(_, &target)| target);
            unvisited.extend(targets.filter(|&target| seen.insert(target)));
        }
        seen.remove(&start);
        seen.iter().filter_map(|address| self.functions.get(address)).cloned().collect()
    }
}

impl Function {
    fn end(&self) -> u64 {
        self.address.saturating_add(self.bytes)
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => f.write_str(name),
            None => write!(f, "(unnamed, at {:#x})", self.address),
        }
    }
}

fn references(code: &[u8], start: u64) -> BTreeMap<u64, u64> {
    let words: Vec<_> = code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let is = |word: u32, (mask, value): (u32, u32)| word & mask == value;
    let reference = |(index, window): (usize, &[u32])| {
        // `s_getpc_b64` gives the address of the instruction after it.
        let next = start.wrapping_add(4 * (index as u64 + 1));
        (is(window[0], GET_PC) && is(window[1], ADD_LITERAL))
            .then(|| (next, next.wrapping_add_signed(window[2].cast_signed().into())))
    };
    words.windows(3).enumerate().filter_map(reference).collect()
}
